const CAUSES: readonly (readonly [sign: RegExp, advice: string])[] = [
  [
    /docker\.sock|Docker daemon|Docker environment|container runtime|podman\.sock/i,
    'it hides Docker. Set `gate-containers` to give gates the container engine, or start the containers in an earlier step',
  ],
  [/^sudo: |no new privileges/m, 'it allows no sudo. Install system packages in an earlier step, or before the run'],
  [
    /Read-only file system|EROFS|Device or resource busy|EBUSY/,
    "it keeps the system, the tools on the PATH and the home folder's configuration read-only. Install into the project, as a virtual environment does, or in an earlier step",
  ],
];

/** A sentence for a child that failed in the sandbox, if its output shows that as the likely cause. It starts with a space. */
export function sandboxAdvice(output: string): string {
  const advice = CAUSES.find(([sign]) => sign.test(output))?.[1];
  return advice ? ` The sandbox is the likely cause: ${advice}, or set \`sandbox\` to "off".` : '';
}
