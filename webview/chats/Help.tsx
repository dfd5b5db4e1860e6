import { useLayoutEffect, useRef } from "preact/hooks";
import { shortcuts } from "./shortcuts";

export function Help({ onClose }: { onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class="help" aria-label="Keys" onClose={onClose}>
      <div class="key-groups">
        {Object.entries(shortcuts).map(([title, group]) => (
          <section key={title}>
            <h2>{title}</h2>
            <dl>
              {group.map(({ keys, shown = keys, does }) => (
                <div key={does}>
                  <dt>
                    {shown.map((key) => (
                      <kbd key={key}>{key}</kbd>
                    ))}
                  </dt>
                  <dd>{does}</dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
      <form method="dialog" class="heading">
        <p class="muted">
          A label goes on the selected text, or else on the marked turn, or else on the chat.
        </p>
        <div class="actions">
          <button>Close</button>
        </div>
      </form>
    </dialog>
  );
}
