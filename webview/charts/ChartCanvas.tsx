import { Chart, type ChartConfiguration, type ChartType } from "chart.js";
import { useEffect, useRef, useState } from "preact/hooks";

/** A canvas cannot read CSS variables, so charts look their colours up. */
export const themeColor = (variable: string): string =>
  getComputedStyle(document.body).getPropertyValue(variable).trim();

interface Props<Type extends ChartType, Data> {
  /** Called for each render and each change of theme. */
  configure: () => ChartConfiguration<Type, Data>;
  /** The chart in words, for screen readers. */
  label: string;
  height: number;
  /** It has nothing to draw yet, and shows its label instead. */
  empty?: boolean;
}

/** One Chart.js chart, updated in place as its data and the theme change. */
export function ChartCanvas<Type extends ChartType, Data>({
  configure,
  label,
  height,
  empty,
}: Props<Type, Data>) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const chart = useRef<Chart<Type, Data>>(null);
  const [, setThemeChanges] = useState(0);

  useEffect(() => {
    const observer = new MutationObserver(() => setThemeChanges((changes) => changes + 1));
    observer.observe(document.documentElement, { attributeFilter: ["style"] });
    return () => {
      observer.disconnect();
      chart.current?.destroy();
    };
  }, []);

  useEffect(() => {
    Chart.defaults.animation = false;
    Chart.defaults.maintainAspectRatio = false;
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    const configuration = configure();
    if (chart.current) {
      Object.assign(chart.current, { data: configuration.data, options: configuration.options });
      chart.current.update();
    } else if (canvas.current) {
      chart.current = new Chart(canvas.current, configuration);
    }
  });

  return (
    <div class="chart" style={{ height: `${height}px` }}>
      <canvas ref={canvas} role="img" aria-label={label} />
      {empty && (
        <p class="vacant" aria-hidden>
          {label}
        </p>
      )}
    </div>
  );
}
