import type { App } from '../api/app.ts';
import type { Storage } from '../schema/storage.ts';
import type { Access } from './access.ts';
import { logActivity } from './activity.ts';
import type { AccountConfig } from './options.ts';
import { signInRoutes } from './sign-in-routes.ts';
import { tokenRoutes } from './token-routes.ts';
import { userRoutes } from './user-routes.ts';

export async function accountRoutes(
  app: App,
  access: Access,
  { storage, config }: { storage: Storage; config: AccountConfig },
): Promise<void> {
  logActivity(app, storage);
  await signInRoutes(app, access, config);
  if (config.oidcIssuer)
    (await import('./oidc.ts')).oidcRoutes(app, access, new URL(config.oidcIssuer), config);
  userRoutes(app, access);
  tokenRoutes(app, access);
}
