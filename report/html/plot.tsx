import { share } from "./parts.tsx";

interface PlotProps {
  title: string;
  /** Oldest first. A run without the measure leaves a gap. */
  points: { label: string; value: number | undefined }[];
  show(value: number): string;
  /** The top of the scale, which starts at zero. By default the largest value. */
  top?: number;
}

export function Plot({ title, points, show, top }: PlotProps) {
  const values = points.flatMap(({ value }) => value ?? []);
  const latest = values.at(-1);
  const most = top ?? Math.max(0, ...values);
  const dots = points.map(({ label, value }, at) => {
    if (value === undefined) return undefined;
    const x = points.length > 1 ? share(at, points.length - 1) : "50%";
    return { x, y: most > 0 ? share(most - value, most) : "100%", label: `${label}: ${show(value)}` };
  });
  return (
    <figure class="panel plot">
      <figcaption>
        {title} <b>{latest === undefined ? "–" : show(latest)}</b>
      </figcaption>
      {latest === undefined ? (
        <p class="quiet">None of these runs measured it.</p>
      ) : (
        <svg role="img" aria-label={`${title}, oldest run first: ${values.map(show).join(", ")}`}>
          <line class="axis" x2="100%" />
          <line class="axis" x2="100%" y1="100%" y2="100%" />
          <text y="-7">{show(most)}</text>
          <text y="100%" dy="15">
            0
          </text>
          {dots.map((dot, at) => {
            const before = dots[at - 1];
            return dot && before && <line x1={before.x} y1={before.y} x2={dot.x} y2={dot.y} />;
          })}
          {dots.map(
            (dot) =>
              dot && (
                <circle cx={dot.x} cy={dot.y} r="3.5">
                  <title>{dot.label}</title>
                </circle>
              ),
          )}
        </svg>
      )}
    </figure>
  );
}
