// Appended to a report: uses its table as a reader would, and leaves what it saw in the page.
"use strict";
window.addEventListener("load", () => {
  const column = (index) =>
    Array.from(document.querySelectorAll("#table > tbody > tr"), (row) => row.cells[index].textContent);
  const click = (name) =>
    [...document.querySelectorAll("button")].find((button) => button.textContent === name).click();
  const type = (text) => {
    const input = document.querySelector("input");
    input.value = text;
    input.dispatchEvent(new Event("input"));
  };
  const images = [...document.images];
  const seen = {
    title: document.title,
    fitsWidth: document.documentElement.scrollWidth <= window.innerWidth,
    imageWidths: images.map((image) => image.naturalWidth),
    atFirst: column(3),
  };
  click("time");
  seen.ascending = column(3);
  click("time");
  seen.descending = column(3);
  click("Show more");
  seen.all = column(3);
  type("SLOW -wrong f64");
  seen.filteredKernels = column(1);
  seen.filteredCases = column(0);
  document.body.dataset.seen = encodeURIComponent(JSON.stringify(seen));
});
