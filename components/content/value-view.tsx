import clsx from "clsx";
import type { ReactNode } from "react";
import {
  type FieldShape,
  itemShape,
  type Property,
  propertiesOf,
  shapeOf,
} from "@/lib/domain/form/field-shape";
import { toVisibleJson } from "@/lib/domain/invisible-characters";
import { childAt, hasMoreValuesThan, type Json, type JsonPath, nestsDeeperThan } from "@/lib/domain/json";
import { humanize } from "@/lib/domain/text";
import { LongText } from "./long-text";
import { VisibleText } from "./visible-text";

export function JsonText({ value }: { value: Json }): ReactNode {
  // Indenting a deep value would fill the screen with spaces and push its content out of sight.
  const text = toVisibleJson(value, nestsDeeperThan(value, 10) ? 0 : 2);
  return <LongText text={text} className="font-mono text-xs leading-5" />;
}

const MAX_DEPTH = 4;
const MAX_VALUES = 200;

/** Lets the views of a call's arguments take over parts of the layout. */
export type Views = {
  /** Nothing, for a value that is laid out as usual. */
  draw(path: JsonPath, value: Json): ReactNode;
  /** What is found in a value that is shown as JSON text. */
  inside(path: JsonPath): ReactNode;
  arrange(path: JsonPath, properties: Property[]): Property[];
};

type Props = { value: Json; shape?: FieldShape; path?: JsonPath; dense?: boolean; views?: Views };

const Blank = ({ children }: { children: string }): ReactNode => (
  <span className="text-muted italic">{children}</span>
);

/** A schema's own names read as words. Any other key is data, and is shown as it is. */
export function fieldLabel(parent: FieldShape, key: string, shape: FieldShape): string {
  const declared = childAt(parent.schema.properties, key) !== undefined;
  return shape.title ?? (declared ? humanize(key) : key);
}

/** A JSON value laid out for reading. What is too deep or too large for that is shown as JSON text. */
export function ValueView({
  value,
  shape = shapeOf(undefined, value),
  path = [],
  dense,
  views,
}: Props): ReactNode {
  const drawn = views?.draw(path, value);
  if (drawn) return drawn;
  const depth = path.length;
  if (typeof value === "string") {
    if (value.trim() === "" && value.length < 100) {
      return value ? <JsonText value={value} /> : <Blank>empty text</Blank>;
    }
    return <LongText text={value} />;
  }
  if (typeof value !== "object" || value === null) {
    return <span className="font-mono tabular-nums">{String(value)}</span>;
  }
  const size = Object.keys(value).length;
  if (size === 0) return <Blank>{Array.isArray(value) ? "empty list" : "none"}</Blank>;
  const tooLarge = depth === 0 && size <= 30 ? false : hasMoreValuesThan(value, MAX_VALUES);
  if (tooLarge || depth > MAX_DEPTH) {
    return (
      <>
        <JsonText value={value} />
        {views?.inside(path)}
      </>
    );
  }

  if (Array.isArray(value)) {
    return (
      <ol className="space-y-1">
        {[...value.entries()].map(([index, item]) => (
          <li key={index} className="flex gap-2">
            <span aria-hidden className="min-w-3 shrink-0 text-muted tabular-nums">
              {index + 1}.
            </span>
            <div className="min-w-0 flex-1">
              <ValueView
                value={item}
                shape={itemShape(shape, index, item)}
                path={[...path, index]}
                views={views}
              />
            </div>
          </li>
        ))}
      </ol>
    );
  }
  const properties = propertiesOf(shape, value);
  return (
    <dl
      className={clsx(
        "@container",
        depth === 0 ? "rounded-lg border" : "space-y-1 border-l pl-3",
        depth === 0 && (dense ? "bg-subtle py-1.5 text-xs leading-5" : "divide-y"),
      )}
    >
      {(views?.arrange(path, properties) ?? properties).map(
        (property) =>
          property.value !== undefined && (
            <div
              key={property.key}
              className={clsx(
                "gap-3 has-data-wide:block! @2xs:grid @2xs:grid-cols-[minmax(0,1fr)_minmax(0,3fr)]",
                depth === 0 && (dense ? "px-3" : "px-3 py-2"),
              )}
            >
              <dt title={property.shape.description} className="text-muted wrap-anywhere">
                <VisibleText text={fieldLabel(shape, property.key, property.shape)} />
              </dt>
              <dd className="min-w-0">
                <ValueView
                  value={property.value}
                  shape={property.shape}
                  path={[...path, property.key]}
                  views={views}
                />
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}
