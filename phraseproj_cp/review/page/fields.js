// The field for a label.
import { element } from "./dom.js";
import { withoutLosingTheClick } from "./screen.js";

// Enter, or a choice from its list, puts it to `use`. An answer's label is one of the `questions`.
export function labelField(value, listId, use, questions = {}) {
  const options = Object.entries(questions).map(([name, text]) => new Option(text, name));
  const field = element(options.length ? "select" : "input", "label", ...options);
  if (!options.length) field.setAttribute("list", listId);
  field.setAttribute("aria-label", "Label");
  field.value = value;
  field.size = options.length ? 0 : 10;
  field.restore = () => {
    field.value = value;
  };
  field.onchange = () =>
    field.value !== value && withoutLosingTheClick(() => use(field.value.trim()));
  return field;
}
