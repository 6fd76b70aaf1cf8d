import 'uplot/dist/uPlot.min.css';
import { useColorScheme, useElementSize } from '@mantine/hooks';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { createPortal } from 'react-dom';
import uPlot from 'uplot';
import type { Meta } from '../../../src/api/meta.ts';
import { formatDateTime } from '../format/time.ts';
import { windowBetween } from '../url/time-window.ts';
import { useSetScope } from '../url/use-scope.ts';
import classes from './time-chart.module.css';
import { MarkerLines, MarkerNames, useChartMarkers } from './time-chart-markers.tsx';
import { type ChartSeries, chartLook } from './time-chart-options.ts';
import { stepTimes } from './time-grid.ts';

/** One measurement, which a click opens. The page must offer it by keyboard elsewhere. */
export interface Dot {
  /** Unix milliseconds. */
  time: number;
  value: number;
  title: string;
  open(): void;
}

interface Props {
  label: string;
  /** Gives the window and the step. */
  meta: Meta;
  series: ChartSeries[];
  format: (value: number | null) => string;
  /** The scale reaches at least this high, so that `format` can tell its ticks apart. */
  leastTop?: number;
  /** They do not stretch the scale: one that lies above it is drawn at the top. */
  dots?: Dot[];
  /** Whose deploys are marked, on a page whose URL does not say. */
  service?: string;
}

/** A marker is named in the tooltip when the crosshair is within this share of the plot's width. */
const MARKER_REACH = 0.02;

/**
 * Fills its flex parent, and shows the deploys and markers in scope. All charts share one crosshair, and dragging
 * across one sets the page's window.
 */
export function TimeChart({ label, meta, series, format, leastTop = 0, dots = [], service }: Props) {
  const { ref, width, height } = useElementSize<HTMLDivElement>();
  const host = useRef<HTMLDivElement>(null);
  const [made, setMade] = useState<{ plot: uPlot; look: string }>();
  const [hovered, setHovered] = useState<number | null>(null);
  const [[low, high], setScale] = useState<[number, number]>([0, 1]);
  const setScope = useSetScope();
  const times = stepTimes(meta);
  const from = times[0] ?? Date.parse(meta.from);
  const to = times.length > 1 ? (times.at(-1) as number) : Date.parse(meta.to);
  // The last point stands for its whole step, so a marker in that step is drawn on it.
  const position = (time: number) => Math.min(1, (time - from) / (to - from));
  const markers = useChartMarkers(service).filter(({ time }) => time >= from && time < Date.parse(meta.to));

  const create = useEffectEvent(() => {
    const zoom = (chart: uPlot) => {
      const { left, width: dragged } = chart.select;
      if (!dragged) return;
      setScope(windowBetween(chart.posToVal(left, 'x'), chart.posToVal(left + dragged, 'x')));
      chart.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    };
    const scaled = ({ scales }: uPlot) => setScale([scales.y?.min ?? 0, scales.y?.max ?? 1]);
    const hooks = {
      setScale: [scaled],
      setSelect: [zoom],
      setCursor: [(chart: uPlot) => setHovered(chart.cursor.idx ?? null)],
    };
    const options = { ...chartLook(series, format, leastTop), width, height, hooks };
    return new uPlot(options, undefined, host.current ?? undefined);
  });

  // uPlot fixes its series, colours and axis when it is made; data and size can change in place.
  // What `format` makes of one number stands for its unit.
  const look = JSON.stringify([
    useColorScheme(),
    format(1),
    leastTop,
    series.map((line) => [line.label, line.colour]),
  ]);
  useEffect(() => {
    const plot = create();
    setMade({ plot, look });
    return () => plot.destroy();
  }, [look]);
  // For one render the plot is still that of the old look, which would fail on another number of series.
  const plot = made?.look === look ? made.plot : undefined;

  useEffect(() => {
    if (!plot || !width) return;
    plot.batch(() => {
      plot.setSize({ width, height });
      plot.setData([stepTimes(meta), ...series.map((line) => line.values)], false);
      plot.setScale('x', { min: from, max: to });
    });
  }, [plot, width, height, meta, series, from, to]);

  const time = hovered === null ? undefined : times[hovered];
  const isNear = (a: number, b: number) =>
    Math.abs(position(a) - position(b)) <= Math.max(MARKER_REACH, 1 / times.length);
  const overlay = (
    <>
      <MarkerLines markers={markers} position={position} />
      {dots.map((dot, index) => (
        <i
          // biome-ignore lint/suspicious/noArrayIndexKey: dots may be equal, and hold no state
          key={index}
          className={classes.dot}
          title={dot.title}
          style={{
            left: `${position(dot.time) * 100}%`,
            bottom: `${Math.min(1, Math.max(0, (dot.value - low) / (high - low))) * 100}%`,
          }}
          onPointerDown={({ button }) => button === 0 && dot.open()}
        />
      ))}
      {time !== undefined && (
        <div className={classes.tooltip} style={position(time) > 0.5 ? { left: 0 } : { right: 0 }}>
          <div className="muted">{formatDateTime(time)}</div>
          {series.map((line) => (
            <div key={line.label} className={classes.reading}>
              <Key line={line} />
              <strong>{format(line.values[hovered as number] ?? null)}</strong>
            </div>
          ))}
          <MarkerNames markers={markers.filter((marker) => isNear(marker.time, time))} />
        </div>
      )}
    </>
  );
  return (
    <div ref={ref} className={classes.chart} role="img" aria-label={label}>
      <div ref={host} />
      {plot && createPortal(overlay, plot.over)}
    </div>
  );
}

type Named = Pick<ChartSeries, 'label' | 'colour'>;

function Key({ line }: { line: Named }) {
  return (
    <span className={classes.key}>
      <i style={{ background: line.colour }} />
      {line.label}
    </span>
  );
}

export function Legend({ series }: { series: Named[] }) {
  return (
    <div className={classes.legend}>
      {series.map((line) => (
        <Key key={line.label} line={line} />
      ))}
    </div>
  );
}
