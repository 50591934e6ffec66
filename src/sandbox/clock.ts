/** The sandbox's time: real time, plus every jump so far. */
export class Clock {
  offsetMs = 0

  readonly now = (): number => Date.now() + this.offsetMs
}
