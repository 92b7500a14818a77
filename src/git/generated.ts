const FOLDER =
  /(^|\/)(node_modules|bower_components|vendor|Pods|\.?venv|site-packages|[^/]+\.egg-info|__pycache__|target|_build|coverage|htmlcov|\.(\w+_)?cache|\.(tox|nox|hypothesis|gradle|next|nuxt|turbo|yarn|pnpm-store|nyc_output|terraform|dart_tool))\//;
const FILE = /\.(pyc|class|o|log|tsbuildinfo)$|(^|\/)\.(coverage|DS_Store|eslintcache)$/;

/** Whether a path is, or lies in, one of the usual places of installed packages, caches and compilers' output. */
export function isGenerated(path: string): boolean {
  return FOLDER.test(path) || FILE.test(path);
}
