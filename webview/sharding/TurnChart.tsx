import {
  CategoryScale,
  Chart,
  type ChartConfiguration,
  Filler,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
} from "chart.js";
import type { Curve } from "../../server/protocol";
import { plural } from "../../server/units";
import { ChartCanvas, themeColor } from "../charts/ChartCanvas";
import { points, range } from "../format";

Chart.register(LineController, LineElement, PointElement, CategoryScale, LinearScale, Filler);

export function TurnChart({ curve }: { curve: Curve["points"] }) {
  const configure = (): ChartConfiguration<"line", number[]> => {
    const [color, muted, line] = ["--contaminated", "--muted", "--line"].map(themeColor);
    const edge = { borderWidth: 0, pointRadius: 0, pointHitRadius: 0, backgroundColor: `${color}30` };
    const axis = (text: string) => ({
      border: { display: false },
      title: { display: true, text, color: muted },
    });
    return {
      type: "line",
      data: {
        labels: curve.map(({ turns }) => turns),
        datasets: [
          {
            data: curve.map(({ score }) => score),
            borderColor: color,
            backgroundColor: color,
            pointRadius: 4,
            clip: 8,
          },
          { ...edge, data: curve.map(({ low }) => low) },
          { ...edge, data: curve.map(({ high }) => high), fill: "-1" },
        ],
      },
      options: {
        layout: { padding: 8 },
        scales: {
          x: { ...axis("Turns"), grid: { display: false }, ticks: { color: muted } },
          y: {
            ...axis("Score"),
            min: 0,
            max: 100,
            grid: { color: line },
            ticks: { color: muted, stepSize: 25 },
          },
        },
        plugins: { legend: { display: false }, tooltip: { enabled: false } },
      },
    };
  };
  const label = curve
    .map(
      ({ turns, score, low, high }) =>
        `${plural(turns, "turn")}: ${points(score)} (95% interval ${range(low, high)})`,
    )
    .join(". ");
  return <ChartCanvas configure={configure} label={label} height={300} />;
}
