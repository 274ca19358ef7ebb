// Django's two-list selector labels a plain <span>, which ARIA forbids. It is built on load, so this waits for that.
"use strict";

window.addEventListener("load", () =>
  setTimeout(() => {
    for (const icon of document.querySelectorAll(".selector .search-label-icon")) {
      icon.role = "img";
      icon.closest(".selector-filter").querySelector("input").ariaLabel = icon.ariaLabel;
    }
  }),
);
