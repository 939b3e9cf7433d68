// What the browser tests ask of a page. Each function that looks for faults gives a list of them.
window.look = (function () {
  "use strict";

  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const visible = (e) => e.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const printing = matchMedia("print");

  const luminances = new Map(); // a page has few colours, and painting them is slow

  // Of layers of [colour, opacity] on white.
  function luminance(layers) {
    const key = String(layers);
    if (!luminances.has(key)) luminances.set(key, painted(layers));
    return luminances.get(key);
  }

  function painted(layers) {
    for (const [colour, opacity] of [["white", 1], ...layers]) {
      canvas.fillStyle = colour;
      canvas.globalAlpha = opacity;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data]
      .map((v) => v / 255)
      .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  }

  // The layers behind an element. `known` serves one look at the page, whose colours may change.
  function behind(element, known) {
    if (!element) return [];
    if (!known.has(element)) {
      const own = [getComputedStyle(element).backgroundColor, 1];
      const below = behind(element.parentElement, known);
      known.set(element, own[0] === "rgba(0, 0, 0, 0)" ? below : [...below, own]);
    }
    return known.get(element);
  }

  // WCAG's ratio.
  function contrast(element, known, ink, opacity = 1) {
    const ground = printing.matches ? [] : behind(element, known); // paper has no backgrounds
    const ratio = luminance([...ground, [ink, opacity]]) / luminance(ground);
    return Math.max(ratio, 1 / ratio);
  }

  function settled() {
    return (
      all(".fairnb-chart").every((figure) => "drawn" in figure.dataset) &&
      all(".math").every((math) => math.querySelector("mjx-container"))
    );
  }

  function sizes(figure) {
    const svg = figure.querySelector("svg");
    return {
      room: figure.clientWidth,
      drawn: +svg.getAttribute("width"),
      marks: all(".role-mark > *", svg).length,
      label: figure.querySelector(".fairnb-plot").getAttribute("aria-label"),
    };
  }

  function sizeFaults(figure) {
    const { room, drawn, marks, label } = sizes(figure);
    const faults = {
      "no marks": !marks,
      "no description": [null, "", "Vega visualization"].includes(label),
      // Wider than its column, a chart is scaled down, and its text with it.
      [`${drawn} wide in a room of ${room}`]: !(0.5 * room < drawn && drawn < 1.15 * room),
    };
    return Object.keys(faults).filter((fault) => faults[fault]);
  }

  // A chart's own text marks are left out, since they may stand on other marks.
  function faintText() {
    const speaks = (e) => [...e.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
    const ink = (e) => getComputedStyle(e)[e instanceof SVGElement ? "fill" : "color"];
    const known = new Map();
    return all("article *, .fairnb-report *")
      .filter((e) => speaks(e) && visible(e))
      .filter((e) => !e.closest(".role-mark, .headerlink, mjx-container, option"))
      .filter((e) => contrast(e, known, ink(e)) < 4.5)
      .map((e) => e.textContent.slice(0, 40));
  }

  function isGrey(colour) {
    const parts = colour.startsWith("rgb(") ? colour.match(/\d+/g) : []; // not transparent
    return parts.length > 0 && Math.max(...parts) - Math.min(...parts) < 30;
  }

  // Grey dots and lines need 3 to 1, in their fill or their outline.
  function faintGreys(figure) {
    const known = new Map();
    return all(".role-mark:is(.mark-symbol, .mark-line, .mark-rule) > *", figure)
      .filter((mark) => {
        const style = getComputedStyle(mark);
        const inks = ["fill", "stroke"].filter((part) => isGrey(style[part]));
        const ratio = (part) =>
          contrast(mark, known, style[part], style.opacity * style[`${part}Opacity`]);
        return inks.length && Math.max(...inks.map(ratio)) < 3;
      })
      .map((mark) => `faint: ${mark.getAttribute("aria-label")}`)
      .slice(0, 1);
  }

  function labelFaults(figure) {
    const svg = figure.querySelector("svg");
    const frame = svg.getBoundingClientRect();
    const faults = [];
    const lines = all("text", svg)
      .filter((text) => visible(text) && text.textContent.trim())
      .flatMap((text) => (text.children.length ? [...text.children] : [text]))
      .map((line) => ({ line, words: line.textContent, box: line.getBoundingClientRect() }));
    for (const [i, { line, words, box }] of lines.entries()) {
      const outside = [frame.left - box.left, box.right - frame.right, frame.top - box.top];
      if (Math.max(...outside, box.bottom - frame.bottom) > 2) faults.push(`clipped: ${words}`);
      for (const other of lines.slice(i + 1)) {
        if (line.closest("text") === other.line.closest("text")) continue;
        const across = Math.min(box.right, other.box.right) - Math.max(box.left, other.box.left);
        const down = Math.min(box.bottom, other.box.bottom) - Math.max(box.top, other.box.top);
        // A line's box is taller than its letters.
        if (across > 0 && down > 3) faults.push(`overlap: ${words} | ${other.words}`);
      }
    }
    return faults;
  }

  // A placebo's mark may not cover the middle of a coloured one, nor its line a coloured line.
  function greyOnTop(figure) {
    const marks = all(".role-mark:is(.mark-symbol, .mark-line) > *", figure).map((mark) => {
      const { fill, stroke } = mark.__data__;
      const [grey, box] = [[fill, stroke].includes("var(--fairnb-grey)"), mark.getBoundingClientRect()];
      const ink = getComputedStyle(mark)[fill && fill !== "transparent" ? "fill" : "stroke"];
      return { mark, box, grey, coloured: !isGrey(ink) && mark.parentNode.checkVisibility() };
    });
    const covers = ({ box: over }, { box }) => {
      const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
      return over.left <= x && x <= over.right && over.top <= y && y <= over.bottom;
    };
    return marks
      .filter((top, i) => top.grey && marks.some((m, j) => j < i && m.coloured && covers(top, m)))
      .map(({ mark }) => `on top: ${mark.getAttribute("aria-label")}`)
      .slice(0, 1);
  }

  const wordsOf = (text) =>
    (text.children.length ? [...text.children] : [text]).map((line) => line.textContent).join(" ");

  // Each legend, as a list of its entries' words and looks.
  function legends(figure) {
    return all(".role-legend", figure).map((legend) =>
      all(".role-legend-symbol path", legend).map((symbol) => {
        const { fill, stroke, shape, strokeDash, size } = symbol.__data__;
        const words = wordsOf(symbol.closest(".role-legend-symbol").parentNode.querySelector("text"));
        const colour = [fill, stroke].find((ink) => ink?.startsWith("#"));
        return { words, colour, look: `${fill} ${stroke} ${shape} ${strokeDash} ${size}` };
      }),
    );
  }

  // What a reader is shown is in words: no name from the code, no "null" and nothing cut short.
  function wordFaults(figure) {
    const tips = all(".role-mark > *", figure).map((mark) => mark.__data__?.tooltip ?? {});
    const labels = all(".role-axis text, .role-legend text, option", figure).map(wordsOf);
    const said = tips.flatMap(Object.values);
    const twins = legends(figure).flatMap((entries) =>
      entries.filter(({ look }, i) => entries.findIndex((entry) => entry.look === look) < i),
    );
    const faults = [
      ...tips.flatMap(Object.keys).filter((words) => /^[a-z]|[a-z]_/.test(words)),
      ...labels.filter((words) => /[a-z]_[a-z]|…$/.test(words)),
      ...[...labels, ...said].filter((words) => /^(null|undefined|NaN|nan)$/.test(words)),
      ...twins.map(({ words }) => `the same symbol as another: ${words}`),
    ];
    return [...new Set(faults)].map((words) => `unreadable: ${words}`);
  }

  // Over a page, a legend's entry keeps its colour.
  function colourFaults() {
    const entries = all(".fairnb-chart").flatMap(legends).flat().filter(({ colour }) => colour);
    const changed = entries.filter((a) => entries.some((b) => a.words === b.words && a.colour !== b.colour));
    return [...new Set(changed.map(({ words }) => `changes colour: ${words}`))];
  }

  function sidewaysFaults() {
    const faults = [];
    for (const content of all(":is(article, .fairnb-report) :is(table, mjx-container)")) {
      if (!visible(content)) continue;
      const words = content.textContent.trim().slice(0, 40);
      for (let box = content.parentElement; !box.matches("main"); box = box.parentElement) {
        if (getComputedStyle(box).overflowX === "visible") continue;
        const [inner, outer] = [content, box].map((e) => e.getBoundingClientRect());
        if (inner.left < outer.left - 2) faults.push(`opens past its start: ${words}`);
        const hint = getComputedStyle(box, "::before").content.includes("Scroll");
        if (box.scrollWidth - box.clientWidth > 2 !== hint) faults.push(`hint ${hint}: ${words}`);
      }
    }
    return faults;
  }

  // The first marks of a chart that is taller than the window must stay below the header.
  function bringIntoView(figure) {
    const svg = figure.querySelector("svg");
    svg.scrollIntoView({ behavior: "instant", block: "center" });
    scrollBy({ behavior: "instant", top: Math.min(0, svg.getBoundingClientRect().top - 100) });
  }

  function markCentres(figure) {
    return all(".role-mark", figure)
      .reverse()
      .flatMap((group) => [...group.children].filter((mark) => mark.__data__?.tooltip).slice(0, 3))
      .map((mark) => mark.getBoundingClientRect())
      .map((box) => [box.x + box.width / 2, box.y + box.height / 2])
      .filter(([, y]) => y > 60 && y < innerHeight);
  }

  // The events of a tap, sent from here: a real one costs the browser several frames.
  function tooltipFaults(figure) {
    if (!figure.querySelector("script").textContent.includes('"tooltip":')) return [];
    bringIntoView(figure);
    for (const [clientX, clientY] of markCentres(figure)) {
      for (const kind of ["pointerdown", "pointermove", "mousemove", "click"]) {
        const tap = new PointerEvent(kind, { bubbles: true, clientX, clientY, pointerType: "touch" });
        document.elementFromPoint(clientX, clientY)?.dispatchEvent(tap);
      }
      const tip = document.querySelector("#vg-tooltip-element.visible");
      if (!tip?.innerText.trim()) continue;
      const { left, right } = tip.getBoundingClientRect();
      tip.classList.remove("visible");
      return left >= 0 && right <= innerWidth ? [] : ["a tooltip leaves the screen"];
    }
    return ["no tooltip"];
  }

  // What a chart shows, apart from its size: its labels in their order, and its marks' values.
  function content(figure) {
    const top = (e) => e.getBoundingClientRect().top;
    const rows = all(".role-axis-label", figure).map((axis) =>
      all("text", axis)
        .sort((a, b) => top(a) - top(b))
        .map((text) => text.__data__.datum.value)
        .filter((value) => typeof value === "string"),
    );
    const marks = all(".role-mark > *", figure).map(
      (mark) => `${mark.getAttribute("aria-label")} ${mark.textContent}`,
    );
    return { rows: rows.filter((axis) => axis.length), marks };
  }

  const chartFaults = (figure) =>
    [sizeFaults, labelFaults, faintGreys, greyOnTop, wordFaults].flatMap((check) => check(figure));
  const pageFaults = () => [faintText, sidewaysFaults, colourFaults].flatMap((check) => check());
  const ofEachChart = (check) =>
    all(".fairnb-chart").flatMap((figure) =>
      check(figure).map((fault) => `${figure.innerText.slice(0, 80)}: ${fault}`),
    );

  const ofPages = { settled, faintText, pageFaults, ofEachChart };
  return { ...ofPages, sizes, bringIntoView, markCentres, content, chartFaults, tooltipFaults };
})();
