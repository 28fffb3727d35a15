import { Music } from "barline";

// The music starts on the first click or key, as browsers require.
const music = await Music.open("music/score.toml");
music.on("beat", ({ bar, beat }) => console.log(`bar ${bar}, beat ${beat}`));

document.querySelector("button").onclick = async () => {
  music.set("intensity", 0.8);
  const outcome = await music.go("combat");
  console.log(`combat ${outcome.event} on frame ${outcome.frame}`);
};
