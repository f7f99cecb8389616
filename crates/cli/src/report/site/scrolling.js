// Each entry of the history keeps how far it was scrolled. A browser can't do that for a list that is made afresh.
/* global listLengths, growListsTo */
/* exported Scrolling */
"use strict";

const Scrolling = (() => {
  const byEntry = new Map();
  const scrollers = () => document.querySelectorAll("html, .viewer, dialog");
  let shownEntry;
  history.scrollRestoration = "manual";

  function currentEntry() {
    if (!history.state) history.replaceState(Math.random(), "");
    return history.state;
  }

  // Runs `show`, which replaces what is on the screen. If the entry was shown before, it then scrolls back to there.
  function keptAround(show) {
    const offsets = [...scrollers()].map((scroller) => [scroller.scrollLeft, scroller.scrollTop]);
    byEntry.set(shownEntry, { lengths: listLengths(), offsets });
    const entry = currentEntry();
    const earlier = entry !== shownEntry && byEntry.get(entry);
    shownEntry = entry;
    show();
    if (!earlier) return;
    growListsTo(earlier.lengths);
    scrollers().forEach((scroller, at) => scroller.scrollTo(...(earlier.offsets[at] ?? [0, 0])));
  }

  return { keptAround };
})();
