/** A repository of two projects, with most of what real CI has in it. */
export const SHOP = {
  '.github/actions/node/action.yml': `name: Node
inputs:
  version: { default: '20' }
  folder: { required: true }
runs:
  using: composite
  steps:
    - uses: actions/setup-node@v6
      with: { node-version: '\${{ inputs.version }}', token: '\${{ secrets.GITHUB_TOKEN }}' }
    - id: where
      shell: bash
      run: echo "dir=$(npm config get cache)" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache@v5
      with:
        path: \${{ steps.where.outputs.dir }}
        key: npm-\${{ inputs.version }}-\${{ hashFiles('**/package-lock.json') }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: \${{ inputs.folder }}
      run: npm ci
`,
  '.github/workflows/ci.yml': `name: C++ and web
on:
  pull_request:
  push: { branches: [main] }
env: { TZ: UTC }
jobs:
  api:
    runs-on: \${{ matrix.os }}
    strategy:
      matrix:
        os: [windows-latest, ubuntu-latest]
        python: ['3.9', '3.13', '3.15-dev']
    defaults: { run: { working-directory: api } }
    services:
      db: { image: 'postgres:17', ports: [5432], env: { POSTGRES_PASSWORD: test } }
    env: { PGHOST: localhost, PAYMENTS_KEY: '\${{ secrets.PAYMENTS_KEY }}' }
    steps:
      - uses: actions/checkout@v7
        with: { submodules: recursive }
      - uses: actions/setup-python@v6
        with: { python-version: '\${{ matrix.python }}' }
      - run: sudo apt-get install -y libpq-dev
      - if: runner.os == 'Windows'
        run: choco install postgresql
      - run: |
          pip install -r requirements.txt
          mypy . # types
          pytest \\
            --quiet
        env: { PGPORT: '\${{ job.services.db.ports[5432] }}' }
      - uses: codecov/codecov-action@v5
      - if: github.ref == 'refs/heads/main' && steps.tag.outputs.name
        run: ./ship.sh
  web:
    runs-on: ubuntu-latest
    env: { TZ: Asia/Tokyo }
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/node
        with: { version: 22, folder: web }
      - run: cd web && npm run lint && npm test
      - run: npm run flaky-test
        continue-on-error: true
      - uses: acme/visual-diff@v1
  mac:
    runs-on: macos-latest
    steps: [{ run: swift test }]
  staging:
    runs-on: ubuntu-latest
    environment: staging
    steps: [{ run: npm run smoke-test }]
`,
  '.github/workflows/deploy.yml': `name: Deploy preview
on: pull_request
jobs:
  go:
    runs-on: ubuntu-latest
    env: { BUCKET: previews }
    steps: [{ run: npm run smoke-test }]
`,
  '.github/workflows/nightly.yml': `on: { schedule: [{ cron: '1 1 * * *' }] }
jobs:
  slow: { runs-on: ubuntu-latest, steps: [{ run: make slow-test }] }
`,
  '.github/workflows/torn.yml': 'on: [pull_request\njobs:\n',
};
