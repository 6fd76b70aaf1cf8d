import type { Feature } from '../feature/feature.ts';

export const mcpFeature: Feature<{ publicUrl: string | undefined }> = {
  tables: [],
  routes(app, { config }) {
    app.route({
      method: ['POST', 'GET', 'DELETE'],
      url: '/mcp',
      schema: {
        tags: ['MCP'],
        summary: 'The Model Context Protocol, over streamable HTTP and with no sessions',
      },
      // The SDK is large, and most processes are never asked.
      handler: async (request, reply) =>
        (await import('./server.ts')).serveMcp(request, reply, config.publicUrl),
    });
  },
};
