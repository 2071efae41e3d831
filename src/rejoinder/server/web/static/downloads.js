// Choosing an export.

import { api, download } from "./api.js";
import { button, dialog, fill, h, reporting } from "./ui.js";

const ANONYMIZE = "anonymize";
const TABLES = { themes: "Themes", statements: "Statements and their counts", people: "People and their sides" };

/** Once ticked it stays so, on every page, until it is unticked: forgetting it once would give the names away. */
export function anonymityBox() {
  const box = h("input", { type: "checkbox", onchange: () => localStorage.setItem(ANONYMIZE, box.checked) });
  box.checked = localStorage.getItem(ANONYMIZE) === "true";
  return box;
}

export async function openDownloads({ path }) {
  const formats = await api.get("/formats");
  const box = dialog("Download");
  const [anonymize, units] = [anonymityBox(), h("input", { type: "checkbox" })];
  const option = ({ name, title, extension, available, table }) => {
    const save = reporting(async () => {
      const choices = { to: name, level: units.checked ? "unit" : "post", anonymize: anonymize.checked };
      if (table) choices.table = table;
      await download(`${path}/export?${new URLSearchParams(choices)}`);
      box.close();
    });
    const note = h("span.rj-note", available ? extension : name === "parquet" ? "needs pyarrow" : "needs Graphviz");
    return h("li", button(".option", save, { disabled: available ? null : "" }, h("span", title), note));
  };
  const group = (heading, hasLevels, ...more) => {
    const options = formats.filter((format) => format.has_levels === hasLevels).map(option);
    return h("section.rj-group", h("h4", heading), more, h("ul.formats", options));
  };
  const csv = formats.find(({ name }) => name === "csv");
  const tables = Object.entries(TABLES).map(([table, title]) => option({ ...csv, table, title }));
  fill(
    box.body,
    h("label.check", anonymize, "Anonymise authors, mentions and links"),
    group("The whole analysis", false),
    h("section.rj-group", h("h4", "Findings, for a spreadsheet"), h("ul.formats", tables)),
    group("Tables and graphs", true, h("label.check", units, "Of claims and premises, instead of whole posts")),
  );
}
