/** Each tone's class sets `--tone`, from which a badge, a bar, a node or a panel takes its colours. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#fff, #0f1318);
  --raised: light-dark(#f5f7f9, #181e26);
  --line: light-dark(#d9dee4, #303944);
  --text: light-dark(#1d232a, #e3e8ee);
  --dim: light-dark(#5b6672, #98a3af);
  --blue: light-dark(#1f62c9, #6aa7ff);
  --green: light-dark(#17753a, #4cc470);
  --red: light-dark(#c62a33, #ff7b76);
  --amber: light-dark(#946200, #e0ac3c);
  --mono: ui-monospace, 'SF Mono', Menlo, Consolas, 'DejaVu Sans Mono', monospace;
}
.session { --tone: var(--blue) }
.good, .added { --tone: var(--green) }
.bad, .removed { --tone: var(--red) }
.warn { --tone: var(--amber) }
.plain { --tone: var(--dim) }
.badge, a.node, .added, .removed { background: color-mix(in srgb, var(--tone) 14%, transparent) }

* { box-sizing: border-box }
html { scroll-padding-top: 56px }
body { max-width: 1080px; margin: 0 auto; padding: 32px 20px 80px; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 10px 0 4px; font-size: 28px; line-height: 1.2 }
h2 { margin: 32px 0 12px; font-size: 18px }
h3 { margin: 0; font-size: 15px }
p, ul { margin: 6px 0 }
ul { padding-left: 20px }
a { color: var(--blue); text-decoration: none }
code, pre { font: 12.5px/1.55 var(--mono) }
pre { max-height: 480px; margin: 4px 0 8px; padding: 10px 12px; overflow: auto; white-space: pre-wrap;
  background: var(--raised); border: 1px solid var(--line); border-radius: 6px }
summary { cursor: pointer }
small, dt, th, .dim, .axis, .legend, output { color: var(--dim); font-size: 13px; font-weight: 400 }
.prose, .panel li { white-space: pre-wrap }
::highlight(found) { background: #ffd84d; color: #000 }

.badge { display: inline-block; margin: 0; padding: 1px 10px; border-radius: 12px; color: var(--tone); font-weight: 600 }
.panel { margin: 14px 0; padding: 10px 16px; border: 1px solid var(--line); border-left: 3px solid var(--tone); border-radius: 6px }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 12px; margin: 14px 0 }
.figures div { padding: 10px 16px; background: var(--raised); border-radius: 6px }
dd { margin: 0; font-size: 19px; font-weight: 600 }
nav { position: sticky; top: 0; z-index: 1; display: flex; gap: min(24px, 4vw); padding: 10px 0; overflow-x: auto; white-space: nowrap;
  background: var(--page); border-bottom: 1px solid var(--line); font-size: 14px }

.timeline { display: grid; grid-template-columns: fit-content(30%) 1fr; gap: 4px 12px; max-height: 70vh; overflow: hidden auto; font-size: 13px }
.timeline > span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; height: 20px }
.track { position: relative; background: var(--raised); border-radius: 3px }
.bar { position: absolute; top: 2px; bottom: 2px; min-width: 3px; background: var(--tone); border-radius: 2px; box-shadow: -1px 0 var(--raised) }
.bar:hover { outline: 2px solid var(--text) }
.axis { position: sticky; bottom: 0; grid-column: 2; display: flex; justify-content: space-between; background: var(--page) }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px }
.legend span::before, .name i { content: ''; display: inline-block; width: 9px; height: 9px; margin-right: 7px; border-radius: 50%; background: var(--tone) }

.tables { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(340px, 100%), 1fr)); gap: 20px 40px; align-items: start }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 5px 0; text-align: left; border-bottom: 1px solid var(--line) }
th + th, td + td { padding-left: 12px; text-align: right; white-space: nowrap }

.graph { overflow-x: auto; font-size: 13px; white-space: nowrap }
.pattern { width: 100% }
.graph > .pattern { min-width: 760px }
.untaken, .untaken a, span.node { color: var(--dim) }
.untaken b { font-weight: 400 }
.taken a { font-weight: 700 }
.flow { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 22px; margin: 4px 0 0 4px; padding-left: min(16px, 1vw); border-left: 1px solid var(--line) }
.flow > p { width: 100%; margin: 0 }
.node { position: relative; padding: 2px 9px; border: 1px dashed var(--line); border-radius: 6px }
.node em { color: var(--red); font-style: normal }
.node small { font-size: 11px }
a.node { border: 1px solid var(--tone); color: var(--text) }
.node + .node::before { content: '→'; position: absolute; left: -18px; color: var(--dim) }

.search { display: flex; align-items: center; gap: 12px; margin-bottom: 10px; white-space: nowrap }
input { flex: 1; min-width: 0; padding: 8px 12px; font: inherit; color: inherit; background: var(--raised); border: 1px solid var(--line); border-radius: 6px }
.name small { display: inline-block }
output:empty { display: none }
.step { border-bottom: 1px solid var(--line) }
.step > summary { display: grid; grid-template-columns: 32px 1fr auto 60px; gap: 8px; align-items: baseline; padding: 7px 4px }
.step > summary:hover, .step[open] > summary { background: var(--raised) }
.step > summary > .dim { text-align: right; white-space: nowrap }
.step > :not(summary) { margin-left: min(44px, 3vw) }
.number { color: var(--dim); font-size: 12px; white-space: nowrap }
.part > summary { padding: 2px 0; font-size: 13px; font-weight: 600 }
pre span { display: block }
.file { font-weight: 700 }
.file:not(:first-child) { margin-top: 12px }
.hunk { color: var(--blue) }
`;
