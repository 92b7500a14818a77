export const TEST_FILE =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|__mocks__|testdata|e2e)\/|[._-](test|spec)s?\.\w+$|(^|\/)(test[_-][^/]+|tests?\.\w+)$|Tests?\.\w+$/;
export const MANIFEST =
  /(^|\/)(package\.json|pyproject\.toml|setup\.cfg|Cargo\.toml|Makefile|justfile|build\.gradle(\.kts)?|pom\.xml)$/;
export const CONFIGURATION =
  /(^|\/)((jest|vitest|playwright|cypress|karma|eslint)\.conf(ig)?\.\w+|\.(mocharc|nycrc|c8rc|coveragerc|rspec|eslintrc)[\w.]*|conftest\.py|pytest\.ini|tox\.ini|noxfile\.py|phpunit\.xml[\w.]*|\.?codecov\.ya?ml|\.gitlab-ci\.yml)$|^\.(github\/workflows|circleci|ci)\//;
export const ABOUT_CHECKS = /test|lint|check|cover|verify/i;

/** No gate's result depends on these. */
export const PROSE =
  /\.(md|mdx|rst|adoc|png|jpe?g|gif|svg)$|(^|\/)(LICEN[CS]E|NOTICE|AUTHORS|CODEOWNERS|\.gitignore)[^/]*$|^\.(github|gantry)\//;
