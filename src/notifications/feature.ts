import type { Feature } from '../feature/feature.ts';
import { believedTime } from '../state/believed-time.ts';
import { hours, seconds } from '../time/time.ts';
import { pruneDeliveries } from './lifetime.ts';
import { Outbox } from './outbox.ts';
import { notificationRoutes } from './routes.ts';
import { deliveriesTable, destinationsTable } from './tables.ts';

export const notificationsFeature: Feature<{ publicUrl: string | undefined }> = {
  tables: [destinationsTable, deliveriesTable],
  routes: (app, { storage, config }) => notificationRoutes(app, new Outbox(storage, config.publicUrl)),
  jobs({ storage, config, log }) {
    const outbox = new Outbox(storage, config.publicUrl);
    return [
      { name: 'notifications', every: seconds(5), run: (now, abort) => outbox.run(now, abort) },
      {
        name: 'old deliveries',
        every: hours(1),
        run: async (now) => pruneDeliveries(storage, await believedTime({ storage, log }, now)),
      },
    ];
  },
};
