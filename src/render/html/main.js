// Reads the report that is embedded in the page, and lays the page out.

import { el, fill } from "./dom.js";
import { resultsReport } from "./result/sections.js";
import { tracesReport } from "./trace.js";
import { button, guarded } from "./widgets.js";

/** The page follows the system's theme until the button is pressed. */
function themeButton() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const use = (/** @type {boolean} */ dark) => {
    root.dataset.theme = dark ? "dark" : "light";
    toggle.textContent = dark ? "Light" : "Dark";
    dispatchEvent(new Event("themechange"));
  };
  const toggle = button("", () => use(root.dataset.theme !== "dark"), {
    title: "Change the theme",
  });
  system.addEventListener("change", () => use(system.matches));
  use(system.matches);
  return toggle;
}

/** @param {UmscopeReport} report */
function layOut(report) {
  const results = report.files.filter((file) => file.kind === "result");
  const traces = report.files.filter((file) => file.kind === "trace");
  const parts = [
    ...(results.length > 0 ? [resultsReport(results)] : []),
    ...(traces.length > 0 ? [tracesReport(traces)] : []),
  ];
  const sections = parts.flatMap((part) => part.sections).filter(([, content]) => content);
  const links = sections.map(([title], index) => el("a", { href: `#part-${index}` }, title));
  return [
    parts.map((part) => part.answers),
    links.length > 2 && el("nav", { "aria-label": "Sections" }, links),
    sections.map(([title, content], index) =>
      el("section", { id: `part-${index}` }, el("h2", {}, title), content),
    ),
  ];
}

/** @type {UmscopeReport} */
const embedded = JSON.parse(document.getElementById("report")?.textContent ?? "");
const page = el("main");
document.title = `umscope: ${embedded.files.map(({ path }) => path.split("/").at(-1)).join(", ")}`;
document.body.append(
  el("header", {}, el("h1", {}, "umscope"), themeButton()),
  page,
  el(
    "footer",
    { class: "aside" },
    `Made by umscope ${embedded.umscope_version}. A dash is a figure that could not be observed.`,
  ),
);
fill(
  page,
  guarded(() => layOut(embedded)),
);
