/** Of an exported page: light, dark where the reader prefers it, and light again on paper. */
export const STYLE = `
:root { color-scheme: light; --ink: #1f2328; --muted: #59636e; --paper: #fff; --line: #8884; --wash: #8881;
  --above: #6aa7e6; --below: #e8955a }
@media screen and (prefers-color-scheme: dark) {
  :root { color-scheme: dark; --ink: #e6e8eb; --muted: #a0a8b2; --paper: #16181d; --wash: #8882;
    --above: #3877b8; --below: #b8641f }
}
* { box-sizing: border-box; margin: 0 }
body { max-width: 62rem; margin: auto; padding: 2.5rem 1.5rem; color: var(--ink); background: var(--paper);
  font: .95rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere; print-color-adjust: exact }
main > *, footer { margin-top: 1.75rem }
h1 { font-size: 1.15rem }
h2 { margin-bottom: .6rem; font-size: 1.05rem; break-after: avoid }
h3 { font-size: 1rem }
footer { font-size: .85rem }
ul { padding-left: 1.2rem }
.muted, thead, ul, .axis, .message b { color: var(--muted) }
.verdict { font-size: 1.4rem; font-weight: 600; line-height: 1.35; text-wrap: pretty }

.scrolls { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; border-bottom: 1px solid var(--line); font-weight: 400; text-align: right }
th:first-child { min-width: 7rem; padding-left: 0; text-align: left }
thead th { overflow-wrap: normal }
td { white-space: nowrap }
tr, .bars, .message { break-inside: avoid }

.bars { display: grid; grid-template-columns: fit-content(40%) 1fr; align-items: center; column-gap: 1rem;
  margin: 0 1rem .8rem 0 }
.track, .axis { position: relative; align-self: stretch; min-height: 2rem }
.track i, .axis span { position: absolute }
.axis span { translate: -50%; font-size: .8rem; white-space: nowrap }
.rule { height: 100%; border-left: 1px solid var(--line) }
.zero { border-color: var(--muted) }
.bar { top: calc(50% - 10px); height: 20px; border-radius: 2px; background: var(--above) }
.below { background: var(--below) }
.whisker { top: calc(50% - 5px); height: 10px; border-inline: 2px solid;
  background: linear-gradient(var(--ink) 0 0) center / 100% 2px no-repeat }

details { padding: .4rem 0; border-bottom: 1px solid var(--line) }
summary { cursor: pointer; break-after: avoid }
.sides { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(18rem, 100%), 1fr)); gap: 1.25rem;
  margin: .75rem 0 }
.message, pre { margin-top: .5rem; padding: .5rem .75rem; border: 1px solid var(--line); border-radius: 6px;
  white-space: pre-wrap }
.message b { font-size: .8rem }
.message.user, pre { border-color: transparent; background: var(--wash) }
pre { font: .82rem/1.5 ui-monospace, monospace }

@media print {
  :root { font-size: 12px }
  body { padding: 0 }
  .scrolls { overflow: visible }
  details:not([open]) { display: none }
}
`;
