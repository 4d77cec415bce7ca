import { type ReactNode, useEffect, useState } from "react";
import { readSql, type SqlReading } from "@/lib/domain/risk/read-sql";
import { oneLine } from "@/lib/domain/text";
import { Marks } from "../marks";
import { VisibleText } from "../visible-text";
import { MarkedList } from "./marked-list";

const NO_PARSER: SqlReading = {
  statements: [],
  marks: [{ kind: "unread", label: "The parser could not be loaded. Reload the page" }],
};

/** Each statement's verb and tables. */
export default function SqlStatements({ text }: { text: string }): ReactNode {
  const [reading, setReading] = useState<SqlReading>();
  useEffect(() => {
    let isCurrent = true;
    void readSql(text)
      .catch(() => NO_PARSER)
      .then((read) => isCurrent && setReading(read));
    return () => {
      isCurrent = false;
    };
  }, [text]);
  if (!reading) return <p className="text-muted">Not read yet…</p>;
  const placed = new Set(reading.statements.flatMap(({ marks }) => marks.map(({ label }) => label)));
  return (
    <>
      <Marks marks={reading.marks.filter(({ label }) => !placed.has(label))} />
      <MarkedList boxed label="Statements" items={reading.statements}>
        {({ text: written, verb, tables }) => (
          <>
            {verb && <b className="font-semibold">{verb} </b>}
            <VisibleText text={verb ? tables.join(", ") : oneLine(written, 60)} />
          </>
        )}
      </MarkedList>
    </>
  );
}
