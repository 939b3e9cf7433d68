// Draws each figure.fairnb-chart to fit its column, in the page's light or dark colours.
(function () {
  "use strict";

  const FULL_WIDTH = 520; // fairnb.charts.WIDTH: a view of this width is one to be fitted
  const NARROW = 520; // below this, legends and long labels give up their room to the plot
  const LEAST_WIDTH = 150;
  const LEGEND_CHANNELS = ["color", "fill", "stroke", "shape", "size", "strokeDash", "opacity"];
  const systemDark = matchMedia("(prefers-color-scheme: dark)");

  // Asked of the style sheet, which gives the colours: while a page loads, its theme may be "auto".
  function scheme(figure) {
    return getComputedStyle(figure).getPropertyValue("--fairnb-scheme").trim();
  }

  function theme(figure) {
    const style = getComputedStyle(figure);
    const [text, muted, line] = ["text", "muted", "line"].map((name) =>
      style.getPropertyValue(`--fairnb-${name}`).trim(),
    );
    const guide = { labelColor: text, titleColor: text, labelFontSize: 12, titleFontSize: 12 };
    return {
      background: "transparent",
      font: style.fontFamily,
      view: { stroke: null },
      axis: { ...guide, titleFontWeight: 500, gridColor: line, domainColor: muted, tickColor: muted },
      legend: { ...guide, titleFontWeight: 500, symbolBaseStrokeColor: muted },
      header: guide,
      title: { color: text, subtitleColor: muted },
      text: { color: text },
      rule: { color: text },
    };
  }

  // Calls `visit` on a spec and on each view inside it, and never on its data.
  function eachView(spec, visit) {
    visit(spec);
    for (const child of [spec.spec, spec.layer, spec.vconcat, spec.hconcat, spec.concat].flat()) {
      if (child) eachView(child, visit);
    }
  }

  function wrap(text, length) {
    if (typeof text !== "string" || text.length <= length) return text;
    return text.match(new RegExp(`\\S.{0,${length - 1}}(?=\\s|$)|\\S+`, "g"));
  }

  function narrowed(encoding, width) {
    for (const channel of LEGEND_CHANNELS.map((name) => encoding[name]).filter(Boolean)) {
      const field = channel.condition?.field ? channel.condition : channel;
      if (field.field && field.legend !== null) {
        const side = field.legend?.orient === "top" ? "top" : "bottom";
        const layout = field.type === "quantitative" ? {} : { direction: "vertical", columns: 1 };
        field.legend = { ...field.legend, orient: side, labelLimit: width, ...layout };
      }
    }
    const { x, y } = encoding;
    if (y?.field && y.axis !== null && ["nominal", "ordinal"].includes(y.type)) {
      // Two short lines say more than one that is cut off.
      const cut = "lastindexof(slice(datum.label, 0, 21), ' ')";
      const long = `isString(datum.label) && length(datum.label) > 20 && ${cut} > 0`;
      const lines = `[slice(datum.label, 0, ${cut}), slice(datum.label, ${cut} + 1)]`;
      const twoLines = {
        labelExpr: `${long} ? ${lines} : datum.label`,
        labelOffset: { expr: `${long} ? -5 : 0` },
        labelLineHeight: 10,
      };
      y.axis = { ...twoLines, ...y.axis, labelFontSize: 10, labelLimit: 125 };
    }
    for (const holder of [x, x?.axis]) {
      if (holder?.title) holder.title = wrap(holder.title, Math.floor(width / 6));
    }
  }

  function fitted(source, width, room) {
    const spec = JSON.parse(source);
    const narrow = room < NARROW;
    spec.config = { ...spec.config };
    spec.config.axisY = { labelLimit: Math.floor(room * 0.4), ...spec.config.axisY };
    eachView(spec, (view) => {
      if (view.width === FULL_WIDTH) view.width = width;
      if (narrow && view.encoding) narrowed(view.encoding, width);
      if (narrow && view.title?.text) view.title.text = wrap(view.title.text, 36);
      else if (narrow && typeof view.title === "string") view.title = wrap(view.title, 36);
    });
    return spec;
  }

  function watch(figure) {
    const plot = figure.querySelector(".fairnb-plot");
    const source = figure.querySelector("script").textContent;
    let drawn = null; // vega-embed's result
    let drawnFor = "";
    let queue = Promise.resolve();

    async function embed(width, room) {
      drawn?.finalize();
      drawn = await vegaEmbed(plot, fitted(source, width, room), {
        mode: "vega-lite",
        renderer: "svg",
        actions: false,
        config: theme(figure),
        tooltip: { theme: "fairnb" },
      });
    }

    async function draw() {
      const room = Math.floor(figure.clientWidth);
      const colours = scheme(figure);
      if (!room || drawnFor === `${room} ${colours}`) return; // folded away, or unchanged
      drawnFor = `${room} ${colours}`;
      delete figure.dataset.drawn;
      const bound = (drawn?.vgSpec.signals ?? []).filter((signal) => signal.bind);
      const choices = bound.map(({ name }) => [name, drawn.view.signal(name)]);
      plot.style.minHeight = `${plot.offsetHeight}px`; // so that the page does not jump

      // Labels and legends take what they need, which only drawing tells; the plot gets the rest.
      let width = Math.max(LEAST_WIDTH, room - 140);
      await embed(width, room);
      for (let attempt = 0; attempt < 2; attempt++) {
        const spare = room - plot.querySelector("svg").getAttribute("width");
        const next = Math.max(LEAST_WIDTH, width + spare - 1);
        if ((spare >= 0 && spare < 8) || next === width) break;
        // Resizing is quicker than compiling again. It serves a single plot whose titles still fit.
        if (drawn.view.width() === width && (room >= NARROW || next > width)) {
          await drawn.view.width(next).runAsync();
        } else {
          await embed(next, room);
        }
        width = next;
      }
      for (const [name, value] of choices) drawn.view.signal(name, value);
      await drawn.view.runAsync();
      // Vega gives a group of marks the role of an image, and no name.
      for (const group of plot.querySelectorAll("g.role-mark[aria-roledescription]")) {
        const name = group.getAttribute("aria-roledescription").replace("mark container", "marks");
        group.setAttribute("aria-label", name);
      }
      plot.style.minHeight = "";
      figure.dataset.drawn = colours;
    }

    // A mark that is redrawn under the pointer never reports that the pointer has left it.
    figure.addEventListener("mouseleave", () => {
      document.getElementById("vg-tooltip-element")?.classList.remove("visible");
    });

    const redraw = () => (queue = queue.then(draw).catch((error) => console.error(error)));
    new ResizeObserver(redraw).observe(figure);
    new MutationObserver(redraw).observe(document.documentElement, {
      attributeFilter: ["data-theme"],
    });
    systemDark.addEventListener("change", redraw);
  }

  document.querySelectorAll("figure.fairnb-chart").forEach(watch);
})();
