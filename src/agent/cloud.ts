import type { Settings } from '../options/settings.js';
import type { Environment } from '../process/child.js';
import type { Cloud } from './cli.js';
import { CLIS } from './known.js';

const CREDENTIALS: Readonly<Record<Cloud, readonly string[]>> = {
  aws: [
    ...['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN', 'AWS_SECURITY_TOKEN', 'AWS_PROFILE'],
    ...['AWS_WEB_IDENTITY_TOKEN_FILE', 'AWS_SHARED_CREDENTIALS_FILE'],
    ...['AWS_CONTAINER_CREDENTIALS_FULL_URI', 'AWS_CONTAINER_CREDENTIALS_RELATIVE_URI'],
    ...['AWS_CONTAINER_AUTHORIZATION_TOKEN', 'AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE'],
  ],
  google: [
    ...['GOOGLE_APPLICATION_CREDENTIALS', 'GOOGLE_GHA_CREDS_PATH'],
    ...['CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE', 'CLOUDSDK_AUTH_ACCESS_TOKEN'],
  ],
  azure: ['AZURE_API_KEY', 'AZURE_CLIENT_SECRET', 'AZURE_CLIENT_CERTIFICATE_PATH', 'AZURE_FEDERATED_TOKEN_FILE'],
};

/** The variables with which an agent reaches a model in a cloud. Where none does, they are the project's own. */
export function cloudCredentials(env: Environment, settings: Settings): string[] {
  const ofStages = Object.values(settings.stages).flatMap((stage) => [stage.model, stage['fallback-model']]);
  const models = [settings.model, ...ofStages].flatMap((model) => model ?? []);
  return Object.values(CLIS).flatMap((cli) => cli.clouds(env, models).flatMap((cloud) => CREDENTIALS[cloud]));
}
