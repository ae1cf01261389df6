// The bar at the top.
import { cardByNumber, data } from "./data.js";
import { byId, formatted } from "./dom.js";
import { hasWork } from "./download.js";
import { isUnsaved, kept, wasDownloaded } from "./notes.js";
import { isDone, stateOf } from "./state.js";

function progress(worked, doneOfQueue) {
  const disputed = worked.filter((card) => stateOf(card).disputed).length;
  const parts = [
    `Sentences checked: ${formatted(worked.filter(isDone).length)}`,
    data.is_sample && ` of ${formatted(data.cards.length)}`,
    data.queue.length > 0 && `; ${doneOfQueue} of the ${data.queue.length} suggested`,
    disputed > 0 && `; disputed: ${formatted(disputed)}`,
  ];
  return `${parts.filter(Boolean).join("")}. ${kept.warning}`;
}

function savingNote(worked) {
  const unsaved = worked.filter(isUnsaved).length;
  if (unsaved) return `Not downloaded: ${formatted(unsaved)}`;
  return worked.some(wasDownloaded) ? "All is downloaded" : "";
}

export function drawBar() {
  const worked = data.cards.filter(hasWork);
  const doneOfQueue = data.queue.filter((number) => isDone(cardByNumber.get(number))).length;
  byId("progress").textContent = progress(worked, doneOfQueue);
  byId("unsaved").textContent = savingNote(worked);
  byId("orphans").hidden = !kept.orphans.length;
  byId("orphan-count").textContent = formatted(kept.orphans.length);
  byId("done").hidden = !doneOfQueue || doneOfQueue < data.queue.length;
  byId("undo").disabled = !kept.steps.length;
  byId("download").disabled = !worked.length;
}
