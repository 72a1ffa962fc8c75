import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

/** Seeded uniform and standard normal draws. */
export function randomSource(seed) {
  const generator = xoroshiro128plus(seed);
  generator.jump();
  const uniform = () => ((generator.next() >>> 0) + 0.5) / 2 ** 32;
  return { uniform, normal: () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()) };
}
