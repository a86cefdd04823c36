// Light and dark. Canvases take their colours from theme.css, and redraw on "theme".

const FONT = getComputedStyle(document.body).fontFamily;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const colours = new Map();

function colour(name, opacity = 1) {
  if (!colours.has(name)) {
    const probe = document.body.appendChild(make("i", { style: `color: var(--${name})` }));
    colours.set(name, getComputedStyle(probe).color.match(/[\d.]+/g).slice(0, 3).join());
    probe.remove();
  }
  return `rgba(${colours.get(name)},${opacity})`;
}

function setScheme(scheme) {
  document.documentElement.style.colorScheme = scheme;
  colours.clear();
  announce("theme");
}

prefersDark.addEventListener("change", () => setScheme(""));
document.getElementById("theme").addEventListener("click", () => {
  const chosen = document.documentElement.style.colorScheme;
  setScheme((chosen ? chosen === "dark" : prefersDark.matches) ? "light" : "dark");
});
