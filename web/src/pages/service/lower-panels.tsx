import { ServiceLogs } from '../logs/service-logs.tsx';
import { ServiceNeighbours } from '../map/service-neighbours.tsx';
import { RequestMetrics } from '../metrics/service-requests.tsx';
import { RuntimeMetrics } from '../metrics/service-runtime.tsx';

export function LowerPanels({ service, oneEndpoint }: { service: string; oneEndpoint: boolean }) {
  return (
    <>
      <ServiceLogs service={service} height={204} />
      <RequestMetrics service={service} oneEndpoint={oneEndpoint} />
      <RuntimeMetrics service={service} />
      <ServiceNeighbours service={service} />
    </>
  );
}
