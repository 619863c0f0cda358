import { plural } from "../../text.ts";
import type { ModelCallView } from "../../view/model-calls.ts";
import { Facts } from "../parts.tsx";
import { Text } from "../text.tsx";

/** What the agent's model was sent during one turn, folded away. */
export function ModelCalls({ calls }: { calls: ModelCallView[] }) {
  if (calls.length === 0) return null;
  return (
    <details class="tool model-calls">
      <summary>
        What the model was sent <span class="quiet">{plural(calls.length, "call")}</span>
      </summary>
      {calls.map(({ facts, fault, inputs }) => (
        <section>
          <Facts of={facts} />
          <dl>
            {[...inputs, ...(fault ? [{ label: "failed", text: fault }] : [])].map(({ label, text }) => (
              <>
                <dt>{label}</dt>
                <dd>
                  <Text of={text} />
                </dd>
              </>
            ))}
          </dl>
        </section>
      ))}
    </details>
  );
}
