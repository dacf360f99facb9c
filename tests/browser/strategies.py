"""Two players in the game's own simulation. Both steer for the nearest hole 550 ms after a belt appears."""

from tests.browser import hangar

PLAY = """async (setup) => {
  const { Trial, NEW_SHIP } = await import("/asteroids/trial.js");
  const { LAUNCH_TICK } = await import("/asteroids/rules.js");
  const REACTION_TICKS = 33;
  const holeYs = (belt) => [[setup.holes.top[belt], 1.5], [setup.holes.bottom[belt], -1.5]]
    .filter(([slot]) => slot !== null).map(([slot, toMiddle]) => 10 + 25 * (slot + toMiddle));
  const nearest = (ys, y) => ys.reduce((a, b) => (Math.abs(a - y) <= Math.abs(b - y) ? a : b));
  function steer({ y, speed }, target) {
    const miss = target - (y + (speed * Math.abs(speed)) / 2400);  // from where braking now would stop it
    return Math.abs(miss) > 3 ? Math.sign(miss) : Math.abs(speed) > 20 ? -Math.sign(speed) : 0;
  }
  function hitRate(whereToWait) {
    let ship = NEW_SHIP, lastHole = 300, hit = 0;
    for (let belt = 0; belt < setup.belts; belt++) {
      const trial = new Trial(setup, belt, ship);
      const waiting = whereToWait(lastHole);
      lastHole = nearest(holeYs(belt), waiting);
      while (trial.tick < LAUNCH_TICK + REACTION_TICKS) trial.step(steer(trial.ship, waiting));
      while (!trial.over) trial.step(steer(trial.ship, lastHole));
      if (belt > 0 && trial.hits.length) hit += 1;
      ship = trial.lost ? NEW_SHIP : trial.ship;
    }
    return hit / (setup.belts - 1);
  }
  return { "waits at the last hole": hitRate((hole) => hole), "waits in the middle": hitRate(() => 300) };
}"""


def hit_rates(page, step):
    """The share of belts in which each player is hit."""
    hangar.open_hangar(page)
    return page.evaluate(PLAY, step.setup())
