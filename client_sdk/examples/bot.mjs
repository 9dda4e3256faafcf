// A bot with no SDK and no packages.
//   node bot.mjs ws://127.0.0.1:8000/play TOURNAMENT NAME TOKEN
// Node 20 needs --experimental-websocket before the file's name.

const [url, tournament, name, token] = process.argv.slice(2);

function decide({ pool, values, offer, round, rounds, seat }) {
  const worth = (bundle) => Object.keys(pool).reduce((sum, item) => sum + values[item] * bundle[item], 0);
  const keep = Object.fromEntries(Object.keys(pool).map((item) => [item, values[item] > 0 ? pool[item] : 0]));
  const target = worth(keep) * (1 - (0.5 * round) / rounds);
  const lastWord = seat === "B" && round === rounds;
  if (offer && (lastWord || worth(offer) >= target)) return { action: "accept" };
  if (lastWord) return { action: "reject" };
  for (const item of Object.keys(pool).sort((a, b) => values[a] - values[b])) {
    while (keep[item] > 0 && worth(keep) - values[item] >= target) keep[item] -= 1;
  }
  return { action: "propose", keep, message: "How about this?" };
}

function connect(triesLeft) {
  const socket = new WebSocket(url);
  const send = (message) => socket.send(JSON.stringify(message));
  let lost = false;

  socket.onopen = () => send({ type: "hello", protocol: 1, name, token });
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.type === "welcome") {
      triesLeft = 60;
      send({ type: "join", tournament });
    } else if (message.type === "joined") {
      console.log(`joined ${tournament}`);
    } else if (message.type === "turn") {
      send({ type: "move", match: message.match, turn: message.turn, move: decide(message.view) });
    } else if (message.type === "finished") {
      for (const row of message.standings) console.log(row.rank, row.name, row.mean);
      process.exit(0);
    } else if (message.type === "error") {
      console.error(`${message.code}: ${message.message}`);
      if (!message.match && message.code !== "unavailable") process.exit(1);
    }
  };
  // The referee sends every owed turn again, so reconnecting is all the recovery there is.
  socket.onclose = socket.onerror = () => {
    if (lost) return;
    lost = true;
    if (triesLeft === 0) throw new Error(`can't reach ${url}`);
    setTimeout(connect, 1000, triesLeft - 1);
  };
}

connect(5);
