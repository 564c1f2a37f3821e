// Keeps a drag or a slider in the browser, so that the picture never waits for the kernel.
// It holds no statistics: it looks up frames and evaluates polynomials that shim.py sends.
// It relies on internals: bqplot 0.13 reports a drag through its mark model's send() and redraws
// in its view's draw(), and ipywidgets 8 reports a slider through its model's save_changes().

const IDLE_MS = 120;

// The twin of number() in text.py, at four digits.
function number(value) {
  const size = Math.abs(value);
  if (!Number.isFinite(size)) return "–";
  if (size === 0) return "0";
  if (size < 1e-4 || size >= 1e9) return value.toExponential(3).replaceAll("-", "−");
  const [whole, ...decimals] = value.toFixed(Math.max(0, 3 - Math.floor(Math.log10(size)))).split(
    ".",
  );
  return [whole.replace(/\B(?=(\d{3})+$)/g, ","), ...decimals].join(".").replace("-", "−");
}

// Turns the references that Packer in shim.py writes back into arrays.
function unpacker([numbers, bits]) {
  const { buffer, byteOffset, byteLength } = numbers;
  const pool = new Float64Array(buffer.slice(byteOffset, byteOffset + byteLength));
  return (value) => {
    if (value?.start === undefined) return value;
    const row = (index) =>
      pool.slice(value.start + index * value.size, value.start + (index + 1) * value.size);
    if (value.rows !== undefined) {
      return Array.from({ length: value.rows }, (_, index) => row(index));
    }
    if (value.mask === undefined) return row(0);
    return row(0).filter((_, i) => (bits.getUint8(value.mask + (i >> 3)) >> (i & 7)) & 1);
  };
}

function followDrag(drag, { index, point }) {
  const clamp = (value, [low, high]) => Math.min(high, Math.max(low, value));
  const dx = drag.free[0] ? clamp(point.x, drag.bounds[0]) - drag.x[index] : 0;
  const dy = drag.free[1] ? clamp(point.y, drag.bounds[1]) - drag.y[index] : 0;
  const powers = [1, dx, dy, dx * dy, dx * dx];
  for (const { polynomials, line, ring, texts } of drag.views) {
    const value = (name) =>
      polynomials[name].reduce((sum, c, k) => sum + (c[index] ?? c) * powers[k], 0);
    const slope = value("top") / value("bottom");
    const y = line.get("x").map((x) => value("centre_y") + slope * (x - value("centre_x")));
    line.set_state({ y });
    ring.set_state({ x: Float64Array.of(value("point_x")), y: Float64Array.of(value("point_y")) });
    for (const { readout, pieces } of texts) {
      readout.set_state({ value: pieces.join(number(slope)) });
    }
  }
}

// ipywidgets gives sliders no accessible name, and has no trait for a role.
function describe(root) {
  for (const handle of root.querySelectorAll(".widget-slider [role=slider]")) {
    const label = handle.closest(".widget-slider").querySelector("label");
    label.id ||= `rw-${Math.random().toString(36).slice(2)}`;
    handle.setAttribute("aria-labelledby", label.id);
  }
  root.querySelector(".rw-summary")?.setAttribute("role", "status");
  for (const figure of root.querySelectorAll(".bqplot")) figure.setAttribute("aria-hidden", "true");
}

// bqplot answers a hover or any new coordinates by restyling every point, with three transitions
// each. When only places change, moving the elements is enough, and many times faster.
function streamline(view) {
  if (view.streamlined) return;
  const { draw, apply_styles } = Object.getPrototypeOf(view);
  view.streamlined = true;
  view.update_array = view.apply_styles = () => {};
  view.draw = (animate) => {
    const points = view.d3el.selectAll(".object_grp");
    const data = view.model.mark_data;
    if (view.parent.model.get("animation_duration") || points.size() !== data.length) {
      draw.call(view, animate);
      return apply_styles.call(view);
    }
    const { x, y } = view.scales;
    points.interrupt("update_position").data(data)
      .attr("transform", (point) => `translate(${x.scale(point.x)},${y.scale(point.y)})`);
  };
}

// In command mode Jupyter takes arrows, Enter and letters from a focused control for itself.
function keepKey(event) {
  const shortcut = event.shiftKey || event.ctrlKey || event.metaKey || event.altKey;
  if (!shortcut && event.key !== "Escape") event.stopPropagation();
}

export default () => {
  const roots = new Set();
  const sliders = new Map();
  const players = new Set();
  const held = new Set();
  let drag = null;
  let dropped = null;
  let queue = Promise.resolve();

  function show(slider) {
    const frame = slider.frames?.[slider.model.get("value")];
    if (!frame) return;
    const states = new Map();
    slider.targets.forEach(([model, name], i) =>
      states.set(model, { ...states.get(model), [name]: slider.unpack(frame[i]) })
    );
    for (const [model, state] of states) model.set_state(state);
  }

  function initialize({ model: shim }) {
    const find = (id) => shim.widget_manager.get_model(id);

    // If this module took over 2 s to load, anywidget drops all its messages from then on.
    // ipywidgets' own handler has no such limit.
    find(shim.get("own_id")).then((model) => {
      const plain = Object.getPrototypeOf(Object.getPrototypeOf(model));
      model.comm?.on_msg(plain._handle_comm_msg.bind(model));
    });

    // Calls `moved` at each change, and tells the kernel only once the changes pause.
    function holdBack(model, moved) {
      function save(callbacks) {
        // What was held back is out of date if the kernel has set the same trait since.
        const unsent = model._buffered_state_diff;
        for (const name of Object.keys(unsent)) unsent[name] = model.get(name);
        Object.getPrototypeOf(model).save_changes.call(model, callbacks);
      }
      let timer;
      held.add(save);
      model.save_changes = (callbacks) => {
        moved();
        clearTimeout(timer);
        timer = setTimeout(() => save(callbacks), IDLE_MS);
      };
    }

    const handlers = {
      async attach(message) {
        for (const [name, id] of Object.entries(message.sliders)) {
          if (sliders.has(name)) continue;
          const slider = { model: await find(id) };
          sliders.set(name, slider);
          holdBack(slider.model, () => show(slider));
        }
        for (const id of message.players) {
          const player = await find(id);
          if (!players.has(player)) holdBack(player, () => {});
          players.add(player);
        }
        if (!message.points) return;
        const points = await find(message.points);
        const send = Object.getPrototypeOf(points).send.bind(points);
        const prepare = () => Object.values(points.views).forEach((view) => view.then(streamline));
        points.on("change:hovered_point", prepare);
        points.send = (content, ...rest) => {
          if (content.event === "drag_start") prepare();
          if (content.event?.startsWith("drag")) {
            for (const root of roots) {
              root.classList.toggle("rw-dragging", content.event === "drag");
            }
          }
          if (content.event === "drag" && drag) return followDrag(drag, content);
          if (content.event === "drag_end") [drag, dropped] = [null, points];
          return send(content, ...rest);
        };
      },
      async frames({ name, targets, frames }, buffers) {
        const found = await Promise.all(
          targets.map(async ([id, trait]) => [await find(id), trait]),
        );
        Object.assign(sliders.get(name), { targets: found, frames, unpack: unpacker(buffers) });
      },
      async drag(message, buffers) {
        const unpack = unpacker(buffers);
        const views = message.views.map(async (view) => ({
          polynomials: Object.fromEntries(
            Object.entries(view.polynomials).map(([name, terms]) => [name, terms.map(unpack)]),
          ),
          line: await find(view.line),
          ring: await find(view.ring),
          texts: await Promise.all(
            view.texts.map(async ([id, pieces]) => ({ readout: await find(id), pieces })),
          ),
        }));
        drag = {
          ...message,
          x: unpack(message.x),
          y: unpack(message.y),
          views: await Promise.all(views),
        };
      },
      forget({ names }) {
        drag = null;
        for (const name of names) {
          Object.assign(sliders.get(name) ?? {}, { frames: null, asked: false });
        }
      },
      // The kernel has drawn a position that the slider may since have left.
      drawn({ positions }) {
        // After a refused drag the coordinates are as they were, so nothing else moves it back.
        dropped?.trigger("data_updated");
        dropped = null;
        for (const [name, slider] of sliders) {
          if (slider.model.get("value") !== positions[name]) show(slider);
        }
      },
    };
    shim.on("msg:custom", (message, buffers) => {
      queue = queue.then(() => handlers[message.kind](message, buffers)).catch(console.error);
    });
  }

  function render({ model: shim, el }) {
    const watcher = new MutationObserver(() => describe(root));
    let root;
    // Frames for a side slider cost many fits, so ask for them only when a hand comes near.
    function approach({ target }) {
      for (const [name, slider] of sliders) {
        if (slider.frames || slider.asked || !target.closest?.(`.rw-slides-${name}`)) continue;
        slider.asked = true;
        shim.send({ kind: "frames", name });
      }
    }
    // The view is rendered before it is put into the page, and is first laid out when it is.
    const arrival = new ResizeObserver(() => {
      root = el.closest(".regwidgets");
      if (!root) return;
      arrival.disconnect();
      roots.add(root);
      root.addEventListener("pointerover", approach);
      root.addEventListener("focusin", approach);
      root.addEventListener("keydown", keepKey);
      // Passing over other points in a drag must not hand the highlight to them.
      for (const kind of ["mouseover", "mouseout"]) {
        root.addEventListener(
          kind,
          (event) => root.matches(".rw-dragging") && event.stopPropagation(),
          true,
        );
      }
      // A button such as Step must find the kernel at the frame that is on screen.
      root.addEventListener("click", () => held.forEach((save) => save()), true);
      watcher.observe(root.querySelector(".rw-more") ?? el, { childList: true, subtree: true });
      describe(root);
      shim.send({ kind: "ready" });
    });
    el.style.cssText = "position: absolute; height: 1px";
    arrival.observe(el);
    return () => {
      arrival.disconnect();
      watcher.disconnect();
      roots.delete(root);
      if (roots.size) return;
      for (const player of players) {
        player.set("playing", false);
        player.save_changes();
      }
    };
  }

  return { initialize, render };
};
