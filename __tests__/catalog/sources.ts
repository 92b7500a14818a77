import { join } from 'node:path';
import { Catalog } from '../../src/catalog/catalog.js';
import { header } from '../pattern/sources.js';
import { Project } from '../support/project.js';

export const pattern = (
  description,
  more = '',
) => `${header('main', `description = "${description}"\n${more}`)}[patterns.main]
parameters = [{ name = "plan", declared_plan_source = true }]
`;

/** A small package of its own beside a project, so that a test can upgrade it. */
export function shelves() {
  const project = new Project();
  const packageRoot = join(project.root, 'package');
  const globalDirectory = join(project.home, '.config/gantry');
  project.write(
    {
      'patterns/build.toml': pattern('shipped', 'default = true'),
      'patterns/build.test.toml': '[[scenario]]\n',
      'patterns/library/map.toml': pattern('shipped', 'cli_flags = [{ flag = "map" }]'),
      'patterns/merge.toml': `${header()}[patterns.main]\nparameters = [{ name = "situation" }]\n`,
      'prompts/review.md': 'Review. {{OUTPUTS}}\n',
      'prompts/commit.md': 'Describe {{DIFF}}\n',
    },
    packageRoot,
  );
  const catalog = () => new Catalog({ packageRoot, globalDirectory, repositoryRoot: project.dir, plan: 'plan' });
  return { project, packageRoot, globalDirectory, catalog };
}
