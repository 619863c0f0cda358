import { CATEGORIES } from "./scenario-list.tsx";

const BASE = `
:root { color-scheme: light dark;
  --page: light-dark(#f6f6f9, #101116); --panel: light-dark(#fff, #191a21); --sunk: light-dark(#f1f1f5, #23252e);
  --line: light-dark(#e1e2e9, #2f313c); --ink: light-dark(#1b1c24, #e9eaf0); --quiet: light-dark(#5f6272, #a0a3b3);
  --accent: light-dark(#4f46d6, #a5a1ff); --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace }
.passed, ins { --tone: light-dark(#12733f, #5fd394); --wash: light-dark(#e3f5ea, #16301f) }
.failed, del, .fault { --tone: light-dark(#bf2434, #ff8d94); --wash: light-dark(#fdecee, #381c21) }
.flaky { --tone: light-dark(#8a5700, #f0bd5a); --wash: light-dark(#fdf1d4, #362b12) }
.errored { --tone: light-dark(#9130a8, #e19cf3); --wash: light-dark(#f8eafc, #321d39) }
.skipped { --tone: var(--quiet); --wash: var(--sunk) }
.running { --tone: var(--accent); --wash: light-dark(#ecebfd, #262546) }
* { box-sizing: border-box }
body { margin: 0; background: var(--page); color: var(--ink); overflow-wrap: anywhere;
  font: 14px/1.5 Inter, system-ui, -apple-system, "Segoe UI", sans-serif }
h1, h2, p, ul, ol, dl, dd, pre, figure, fieldset { margin: 0; padding: 0; border: 0 }
ul { list-style: none }
h1 { font-size: 21px; line-height: 1.3; letter-spacing: -.015em }
h2 { font-size: 14px; margin-bottom: 10px; display: flex; gap: 12px; justify-content: space-between; align-items: baseline }
a { color: var(--accent); text-decoration: none }
a:hover, dd a, .sources a { text-decoration: underline }
:focus-visible, .chips label:has(:focus-visible) { outline: 2px solid var(--accent); outline-offset: 2px }
code, pre { font: 12.5px/1.6 var(--mono) }
mark { background: light-dark(#ffe58a, #6b5410); color: var(--ink); border-radius: 3px }
dl { display: grid; grid-template-columns: fit-content(35%) minmax(0, 1fr); gap: 2px 12px; align-items: baseline }
dt, .quiet, .facts { color: var(--quiet); font-size: 12.5px; font-weight: 400 }
table { border-collapse: collapse; width: 100% }
th { text-align: left; font-size: 12px; font-weight: 500; color: var(--quiet) }
button, select, [type=search] { font: inherit; color: inherit; background: var(--panel); border: 1px solid var(--line);
  border-radius: 8px; padding: 5px 10px; max-width: 100% }
button { font-size: 12px; font-weight: 500; padding: 2px 10px; cursor: pointer }
rect { fill: var(--tone) }
[hidden], html:not(.js) .scripted { display: none }
.text { white-space: pre-wrap }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
.top, main { max-width: 1120px; margin: auto; padding: 0 20px }
main { padding-bottom: 40px }
.top { display: flex; justify-content: space-between; align-items: center; height: 56px }
.brand { display: flex; gap: 8px; align-items: center; font-weight: 650; font-size: 15px }
.brand svg { width: 20px; height: 20px; fill: var(--accent) }
.panel { background: var(--panel); border: 1px solid var(--line); border-radius: 12px; padding: 16px 18px; margin-bottom: 16px }
.flush { padding: 0; overflow: hidden }
.problem { max-width: 640px; margin: 10vh auto; padding: 28px; display: grid; gap: 10px }
.badge { background: var(--wash); color: var(--tone); border-radius: 6px; padding: 2px 8px; font-size: 12px; font-weight: 600 }
.glyph { flex: none; display: grid; place-items: center; width: 1.7em; height: 1.7em; border-radius: 50%; font-size: 11px;
  font-weight: 700; background: var(--tone); color: var(--panel); margin-top: 1px }
.facts { display: flex; flex-wrap: wrap; column-gap: 8px }
.facts li:not(:last-child)::after { content: "·"; margin-left: 8px }
.summary { display: grid; grid-template-columns: minmax(0, 1fr); gap: 12px }
.heading { display: flex; gap: 14px; align-items: center }
.heading .glyph { font-size: 22px }
.note { background: var(--sunk); border-radius: 8px; padding: 8px 12px }
`;

const RUN = `
.shares { opacity: .85 }
.shares, progress { width: 100%; height: 8px; border-radius: 4px; display: block }
progress { appearance: none; border: 0; overflow: hidden; background: var(--sunk) }
::-webkit-progress-bar { background: var(--sunk) }
::-webkit-progress-value { background: var(--accent) }
::-moz-progress-bar { background: var(--accent) }
.filters, .chips { display: flex; flex-wrap: wrap; gap: 6px; align-items: center }
.filters { margin: 20px 0 12px }
.filters > :first-child { margin-right: auto }
.chips > * { position: relative; padding: 4px 12px; border: 1px solid var(--line); border-radius: 16px; cursor: pointer;
  background: var(--panel); color: inherit; font-size: 13px }
.chips input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; cursor: pointer }
.chips > :has(:checked), .chips > [aria-current] { background: var(--ink); border-color: var(--ink); color: var(--panel) }
.list { table-layout: fixed }
.list th, .list td { padding: 9px 16px; vertical-align: baseline }
.list td { border-top: 1px solid var(--line) }
.list tbody tr:hover, .list tbody tr:focus-within { background: var(--page) }
.list .status { width: 132px }
.list th.number { width: 104px }
.list .badge { white-space: nowrap; display: inline-block }
.list .badge::first-letter { text-transform: uppercase }
.name { font-weight: 600; color: inherit; margin-right: 4px }
a.name:hover { color: var(--accent) }
.tag { display: inline-block; font-size: 11.5px; color: var(--quiet); border: 1px solid var(--line); border-radius: 10px;
  padding: 0 7px; margin-right: 4px }
.changed { color: var(--accent) }
#shown:not(:empty) { padding: 12px 16px; border-top: 1px solid var(--line); text-align: center }
${Object.keys(CATEGORIES)
  .map((kind) => `#run:has(#kind-${kind}:checked) tbody:not([data-kind=${kind}])`)
  .join(",\n")} { display: none }
.offline .trial:not(:target, :has(:target)), .offline main:has(.trial:target, .check:target) #run { display: none }
#run, .trial { scroll-margin-top: 100px }
`;

const TRIAL = `
.back { display: inline-block; margin-bottom: 10px }
.columns { display: grid; grid-template-columns: minmax(0, 1fr) 340px; column-gap: 16px }
.outcome, .pager { display: flex; flex-wrap: wrap; gap: 4px; align-items: center }
.outcome { gap: 6px 12px }
.pager a { background: var(--wash); color: var(--tone); border-radius: 6px; padding: 3px 8px; font-size: 12px; font-weight: 600 }
.pager [aria-current] { background: var(--tone); color: var(--panel) }
.turn { display: flex; flex-direction: column; gap: 8px; margin-top: 14px }
.turn > .facts { align-items: center; font-size: 12px }
.turn > .facts li:first-child { font-weight: 600 }
.turn > .facts::after { content: ""; flex: 1; border-top: 1px solid var(--line) }
.message { display: flex; flex-direction: column; gap: 4px; align-items: start; max-width: 85% }
.message > * { max-width: 100% }
.caller { align-self: end; align-items: end }
.who { font-size: 11.5px; color: var(--quiet); margin-bottom: -2px }
.bubble { background: var(--sunk); padding: 8px 13px; border-radius: 4px 16px 16px }
.remark { font-size: 12px; color: var(--quiet) }
.thinking { font-size: 12.5px; color: var(--quiet); border-left: 2px solid var(--line); padding-left: 10px }
.thinking summary { cursor: pointer; font-style: italic }
.recording { position: sticky; top: 0; z-index: 1; display: grid; gap: 4px; padding: 6px 0; background: var(--panel) }
.recording audio { width: 100% }
.recording ~ .turn [id] { scroll-margin-top: 130px }
.bubble code { display: block }
.caller .bubble { background: light-dark(#e7e5fd, #33306b); border-radius: 16px 4px 16px 16px }
.labels { display: flex; flex-wrap: wrap; gap: 6px }
.labels li { border: 1px solid var(--accent); color: var(--accent); border-radius: 14px; padding: 2px 12px; font-size: 13px }
.card, .tool { border: 1px solid var(--line); border-radius: 10px; padding: 8px 12px }
.sources { padding-left: 22px; font-size: 12.5px }
.tool summary { cursor: pointer }
.tool summary code { font-weight: 700 }
.tool .badge { margin-left: 8px }
.tool dl { margin-top: 6px }
.state { padding: 0 13px; font-size: 13px }
.check, .checks li { display: flex; gap: 9px }
.check { border-radius: 10px; padding: 4px 12px; scroll-margin: 30vh }
.check > div { flex: 1; min-width: 0 }
.check.failed, .check.errored { background: var(--wash); padding: 10px 12px }
.check b { color: var(--tone) }
.check dl:not(:empty) { margin: 4px 0; font-size: 13px }
.check:target { outline: 2px solid var(--tone) }
.checks { display: grid; gap: 8px }
.checks a { color: inherit }
.diff dl { row-gap: 8px }
ins, del { background: var(--wash); color: var(--tone); border-radius: 3px; padding: 0 2px }
.timeline { font-size: 12.5px }
.timeline td, .timeline th { padding: 2px 0 }
.timeline .number, .bar { padding-left: 10px !important }
.timeline td:first-child { min-width: 84px }
.bar { width: 40%; --tone: var(--quiet) }
.bar svg { display: block; width: 100%; height: 8px; background: var(--sunk); border-radius: 2px }
.step-agent { --tone: var(--accent) }
.model-calls summary { font-size: 13px }
.model-calls section { margin-top: 8px; padding-top: 6px; border-top: 1px solid var(--line) }
.step-model { --tone: light-dark(#a3610a, #f0b35c) }
.step-tool { --tone: light-dark(#0c8f9c, #5cd3df) }
.fault { color: var(--tone) }
.command { background: var(--sunk); border-radius: 8px; padding: 8px 10px; white-space: pre-wrap; margin-bottom: 8px }
`;

const HISTORY = `
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(240px, 1fr)); column-gap: 16px }
figcaption { display: flex; justify-content: space-between; align-items: baseline; font-weight: 600 }
figcaption b { font-size: 20px }
.plot svg { display: block; width: 100%; height: 80px; margin: 24px 0 14px; overflow: visible }
.plot line { stroke: var(--accent); stroke-width: 2 }
.plot .axis { stroke: var(--line); stroke-width: 1 }
.plot circle { fill: var(--accent); stroke: var(--panel) }
.plot text { fill: var(--quiet); font-size: 11px }
.scroll { overflow: auto; max-height: 70vh; margin-top: 10px }
.grid { width: auto; border-collapse: separate; border-spacing: 3px; white-space: nowrap; font-size: 12px }
.grid td { min-width: 24px; height: 24px; text-align: center; border-radius: 5px; background: var(--wash); color: var(--tone) }
.grid .failed, .grid .flaky, .grid .errored { background: var(--tone); color: var(--panel); font-weight: 700 }
.grid thead th { position: sticky; top: 0; background: var(--panel) }
.grid thead th + th { text-align: center }
.grid tbody th { position: sticky; left: 0; background: var(--panel); color: inherit; font-size: 13px; padding-right: 12px;
  max-width: 40vw; overflow: hidden; text-overflow: ellipsis }
.grid .flips { color: var(--quiet); text-align: left; padding-left: 8px }
`;

const NARROW = `
@media (max-width: 860px) { .columns { grid-template-columns: minmax(0, 1fr) } }
@media (max-width: 600px) {
  .top, main { padding-inline: 10px }
  .panel:not(.flush) { padding: 12px }
  h1 { font-size: 18px }
  .chips { width: 100% }
  #search { flex: 1; min-width: 0; font-size: 16px }
  .message { max-width: 94% }
  .list, .list thead, .list tbody { display: block }
  .list tr { display: flex; flex-wrap: wrap; align-items: baseline; gap: 4px 10px; padding: 10px 12px }
  .list tbody tr { border-top: 1px solid var(--line) }
  .list tr[hidden], .list th:nth-child(2) { display: none }
  .list th, .list td { padding: 0; border: 0 }
  .list tr > :first-child { flex: 1 }
  .list td:nth-child(2) { order: 1; width: 100% }
  .list th.number, .list td.number { width: auto; min-width: 56px }
}
`;

/** The pages' one style sheet, kept as text because the Content Security Policy names its hash. */
export const STYLE = BASE + RUN + TRIAL + HISTORY + NARROW;
