// Browsers keep a context suspended until the player has touched the page.

/** Which of these counts as a gesture depends on the browser and the device. */
const GESTURES = ["pointerdown", "pointerup", "touchend", "click", "keydown"];

/**
 * Resumes a context on each gesture, until it has run. After that a suspension is the game's own doing and is left
 * alone, unless the system interrupted it, as a phone call does.
 */
export function resumeOnGesture(context: AudioContext, signal: AbortSignal): void {
  let isWanted = context.state !== "running" && context.currentTime === 0;
  const follow = () => {
    if (context.state !== "suspended") isWanted = (context.state as string) === "interrupted";
  };
  const resume = () => {
    // A refusal only means that the next gesture must try again.
    if (isWanted) context.resume().catch(() => {});
  };
  follow();
  context.addEventListener("statechange", follow, { signal });
  for (const gesture of GESTURES) window.addEventListener(gesture, resume, { capture: true, passive: true, signal });
}
