import { useSearch } from '@tanstack/react-router';
import { useMarkers } from '../api/markers.ts';
import classes from './time-chart.module.css';

/** More lines than this would hide the chart, so the newest are drawn. */
const MAX_DRAWN = 40;
const MAX_NAMED = 4;

interface ChartMarker {
  key: string;
  /** Unix milliseconds. */
  time: number;
  label: string;
  isDeploy: boolean;
}

/** The markers of the given service, or of the one that the page's URL names, or else of all services. */
export function useChartMarkers(service: string | undefined): ChartMarker[] {
  const named = useSearch({ strict: false, select: (search) => search.service });
  const { data, isPlaceholderData } = useMarkers(service ?? named);
  if (data === undefined || isPlaceholderData) return [];
  const deploys = data.deploys.map((deploy) => ({
    key: JSON.stringify(deploy),
    time: Date.parse(deploy.time),
    label: `Deploy of ${deploy.service} ${deploy.version}${deploy.env && ` to ${deploy.env}`}`,
    isDeploy: true,
  }));
  const own = data.markers.map(({ id, time, title }) => ({
    key: id,
    time: Date.parse(time),
    label: title,
    isDeploy: false,
  }));
  return [...own.slice(0, MAX_DRAWN), ...deploys.slice(0, MAX_DRAWN)];
}

/** `position` gives a time's place across the plot, from 0 to 1. */
export function MarkerLines({
  markers,
  position,
}: {
  markers: ChartMarker[];
  position: (time: number) => number;
}) {
  return markers.map(({ key, time, label, isDeploy }) => (
    <div
      key={key}
      className={classes.marker}
      data-marker={label}
      data-deploy={isDeploy}
      style={{ left: `${position(time) * 100}%` }}
    />
  ));
}

/** For the tooltip. */
export function MarkerNames({ markers }: { markers: ChartMarker[] }) {
  if (markers.length === 0) return null;
  return (
    <div className={classes.markerNames}>
      {markers.slice(0, MAX_NAMED).map(({ key, label }) => (
        <div key={key}>{label}</div>
      ))}
      {markers.length > MAX_NAMED && <div className="muted">and {markers.length - MAX_NAMED} more</div>}
    </div>
  );
}
