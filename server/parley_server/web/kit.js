/** What a game's `web` folder may import, as `/static/kit.js`. Plugins rely on these names, so they stay. */

export { Badge, EndingBadge, FaultBadge, Name, SeatMark, tint } from "./components/badges.js";
export { Legend, LineChart, Marker, Plot } from "./components/chart.js";
export { Button, Checkbox, Form, Input, Select } from "./components/forms.js";
export { Card, Figures } from "./components/layout.js";
export { foldRepeats, Repeats } from "./components/repeats.js";
export { Seat, Seats } from "./components/seats.js";
export { Empty, Notice } from "./components/states.js";
export { number, percent, plural, score } from "./lib/format.js";
export { classes, html, useState } from "./lib/ui.js";
