// Takes over the page's frames and event times until the game on show has finished. See pilot.py.
(hz) => {
  const game = document.querySelector(".asteroids");
  if (window.pilot?.game === game) return;
  const real = { requestAnimationFrame, cancelAnimationFrame };
  const realTimeStamp = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp");
  const callbacks = new Map();
  let now = Math.ceil(performance.now());
  let nextFrame = now + 1000 / hz;
  let requests = 0;

  window.requestAnimationFrame = (callback) => {
    callbacks.set(++requests, callback);
    return requests;
  };
  window.cancelAnimationFrame = (request) => callbacks.delete(request);
  Object.defineProperty(Event.prototype, "timeStamp", { configurable: true, get: () => now });

  function frame(time) {
    const due = [...callbacks.values()];
    callbacks.clear();
    for (const callback of due) callback(time);
  }

  window.pilot = {
    game,

    async advance(ms, stalled) {
      now += ms;
      for (; nextFrame <= now; nextFrame += 1000 / hz) if (!stalled) frame(nextFrame);
      await new Promise((resolve) => setTimeout(resolve));
      if (game.dataset.phase === "finished") {
        Object.assign(window, real);
        Object.defineProperty(Event.prototype, "timeStamp", realTimeStamp);
      }
      return game.dataset.phase;
    },

    draw: () => frame(now),

    // What a person would see: the height of the ship's blue wings, and the gaps between brown rocks.
    look() {
      frame(now);
      const eye = new OffscreenCanvas(800, 600).getContext("2d", { willReadFrequently: true });
      eye.drawImage(document.querySelector("canvas"), 0, 0, 800, 600);
      const { data } = eye.getImageData(0, 0, 800, 600);
      const wings = [];
      const rocky = [];
      for (let y = 0; y < 600; y++) {
        let rock = false;
        for (let x = 186; x < 800; x++) {
          const [red, blue] = [data[4 * (800 * y + x)], data[4 * (800 * y + x) + 2]];
          if (x < 210 && blue > 200 && red < 90) wings.push(y + 0.5);
          if (x > 300 && red > 70 && red > blue + 15) rock = true;
        }
        rocky.push(rock ? "#" : " ");
      }
      const gaps = [...rocky.join("").matchAll(/ {60,}/g)].map((gap) => gap.index + gap[0].length / 2);
      return { ship_y: wings.reduce((sum, y) => sum + y, 0) / wings.length, gaps, rocks: rocky.includes("#") };
    },
  };
};
