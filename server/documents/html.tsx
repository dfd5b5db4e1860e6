// A document as one web page that needs no script and no network. Preact keeps every text as text.
import { renderToString } from "preact-render-to-string";
import { type Bar, type Block, type Document, type Example, headUnderTitle, type Table } from "./document";
import { STYLE } from "./style";

const TICK = 25;

function Bars({ bars }: { bars: Bar[] }) {
  const lowest = TICK * Math.floor(Math.min(0, ...bars.map(({ low }) => low)) / TICK);
  const highest = TICK * Math.ceil(Math.max(TICK, ...bars.map(({ high }) => high)) / TICK);
  const percent = (points: number) => `${((100 * points) / (highest - lowest)).toFixed(2)}%`;
  const between = (a: number, b: number) => ({
    left: percent(Math.min(a, b) - lowest),
    width: percent(Math.abs(b - a)),
  });
  const ticks = Array.from({ length: (highest - lowest) / TICK + 1 }, (_, index) => lowest + index * TICK);
  // The table below it has the same figures.
  return (
    <div class="bars" aria-hidden="true">
      {bars.map(({ label, value, low, high }) => (
        <>
          <span>{label}</span>
          <div class="track">
            {ticks.map((tick) => (
              <i class={tick ? "rule" : "rule zero"} style={between(tick, tick)} />
            ))}
            <i class={value < 0 ? "bar below" : "bar"} style={between(0, value)} />
            <i class="whisker" style={between(low, high)} />
          </div>
        </>
      ))}
      <span />
      <div class="axis">
        {ticks.map((tick) => (
          <span style={{ left: percent(tick - lowest) }}>{tick}</span>
        ))}
      </div>
    </div>
  );
}

function Figures({ title, head, rows, bars = [] }: Table) {
  if (rows.length === 0) return null;
  return (
    <section>
      <h2>{title}</h2>
      {bars.length > 0 && <Bars bars={bars} />}
      <div class="scrolls">
        <table>
          <thead>
            <tr>
              {headUnderTitle({ title, head }).map((cell) => (
                <th scope="col">{cell}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(([name, ...cells]) => (
              <tr>
                <th scope="row">{name}</th>
                {cells.map((cell) => (
                  <td>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}

function Conversations({ example: { title, sides }, open }: { example: Example; open: boolean }) {
  return (
    <details open={open}>
      <summary>{title}</summary>
      <div class="sides">
        {sides.map(({ title, outcome, messages }) => (
          <div>
            <h3>{title}</h3>
            <p class="muted">{outcome}</p>
            {messages.map(({ speaker, text }) => (
              <div class={`message ${speaker.toLowerCase()}`}>
                <b>{speaker}</b>
                <p>{text}</p>
              </div>
            ))}
          </div>
        ))}
      </div>
    </details>
  );
}

function Part({ block }: { block: Block }) {
  if ("verdict" in block) return <p class="verdict">{block.verdict}</p>;
  if ("table" in block) return <Figures {...block.table} />;
  if ("lines" in block) {
    return block.lines.length === 0 ? null : (
      <ul>
        {block.lines.map((line) => (
          <li>{line}</li>
        ))}
      </ul>
    );
  }
  if ("examples" in block && block.examples.length === 0) return null;
  return (
    <section>
      <h2>{block.title}</h2>
      {"code" in block ? (
        <pre>{block.code}</pre>
      ) : (
        block.examples.map((example, index) => <Conversations example={example} open={index === 0} />)
      )}
    </section>
  );
}

export function asHtml({ title, subtitle, blocks }: Document): string {
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{title}</title>
        <style dangerouslySetInnerHTML={{ __html: STYLE }} />
      </head>
      <body>
        <header>
          <h1>{title}</h1>
          <p class="muted">{subtitle}</p>
        </header>
        <main>
          {blocks.map((block) => (
            <Part block={block} />
          ))}
        </main>
        <footer class="muted">
          Made by Unlost. Scores are points out of 100. Whiskers are 95% intervals, clustered by task.
        </footer>
      </body>
    </html>
  );
  return `<!doctype html>\n${renderToString(page)}\n`;
}
