import { memo, type ReactNode, use } from 'react';
import type { ToolCall, ToolResult } from '@weir/agents/events';
import { textOf } from '@weir/agents/json';
import { Badge, counted, Fold, formatBytes, JsonPassage, Passage, Sought, Text, Time } from '../../ui';
import { gist, patternFor, REDACTED } from '../../ui/marks';
import { InlineImage } from './inline-image';
import { argumentsOf, subjectOf } from './call-arguments';
import type { SessionRow, ShownEvent } from './read-row';

const MOST_ARGUMENTS = 50;
const MOST_TYPES_NAMED = 6;

/** An event keeps its identity when a further page is read, and is then not drawn again. */
export const EventView = memo(function EventView(props: {
  event: ShownEvent;
  row: SessionRow;
  result?: ToolResult;
}): ReactNode {
  const { event, row, result } = props;
  switch (event.kind) {
    case 'prompt':
    case 'reply': {
      const [user, agent] =
        event.agent !== undefined ? ['Prompt to a sub-agent', 'Sub-agent'] : ['Prompt', 'Reply'];
      return (
        <div className={`said said-${event.kind}`}>
          <p className="row small">
            <b>{event.kind === 'prompt' ? user : agent}</b>
            {row.time && (
              <span className="muted">
                <Time at={gist(row.time, 40)} />
              </span>
            )}
          </p>
          <Passage>{event.text}</Passage>
        </div>
      );
    }
    case 'thinking':
      return (
        <Folded label="Thinking" texts={[event.text]}>
          {() => <Passage>{event.text}</Passage>}
        </Folded>
      );
    case 'note':
      return (
        <div className="raw">
          <Folded label={event.label} texts={[event.text]}>
            {() => <Passage>{event.text}</Passage>}
          </Folded>
        </div>
      );
    case 'image':
      return <InlineImage image={event} />;
    case 'compaction':
      return (
        <div>
          <p className="divider">The conversation was compacted</p>
          {event.text && (
            <Folded label="Summary so far" texts={[event.text]}>
              {() => <Passage>{event.text}</Passage>}
            </Folded>
          )}
        </div>
      );
    case 'call':
      return (
        <Folded
          label={event.name || 'Tool call'}
          about={subjectOf(event)}
          texts={[textOf(event.input), ...textsOf(result)]}
          failed={result?.failed}
          mono
        >
          {() => (
            <>
              <Arguments call={event} />
              {result && <Output result={result} />}
            </>
          )}
        </Folded>
      );
    case 'result':
      return (
        <Folded label="Tool result" texts={textsOf(event)} failed={event.failed} mono>
          {() => <Output result={event} />}
        </Folded>
      );
  }
});

export function RawRows({ rows }: { rows: SessionRow[] }): ReactNode {
  if (rows.length === 1) return <RawRow row={rows[0]!} />;
  const types = [...new Set(rows.map(({ type }) => type))].slice(0, MOST_TYPES_NAMED).join(', ');
  return (
    <div className="raw">
      <Folded label={counted(rows.length, 'other row')} about={types} texts={rows.map(({ line }) => line)}>
        {() => rows.map((row, at) => <RawRow key={at} row={row} />)}
      </Folded>
    </div>
  );
}

const RawRow = memo(function RawRow({ row }: { row: SessionRow }): ReactNode {
  return (
    <div className="raw">
      <Folded label={row.type} about={formatBytes(row.line.length)} texts={[row.line]}>
        {() => <JsonPassage>{row.line}</JsonPassage>}
      </Folded>
    </div>
  );
});

interface FoldedProps {
  label: string;
  /** By default, the first of the texts. */
  about?: string;
  /** All that is inside, so that the summary can say what it hides. */
  texts: string[];
  failed?: boolean;
  mono?: boolean;
  children: () => ReactNode;
}

function Folded({ label, about, texts, failed, mono, children }: FoldedProps): ReactNode {
  const sought = use(Sought);
  const holds = (pattern: RegExp): boolean => texts.some((text) => pattern.test(text));
  const summary = (
    <>
      <b>
        <Text>{gist(label, 60)}</Text>
      </b>
      {failed && <Badge tone="danger">failed</Badge>}
      {holds(REDACTED) && <Badge tone="danger">redacted</Badge>}
      {sought && holds(patternFor(sought)) && <Badge tone="warning">match</Badge>}{' '}
      <span className="muted">
        <Text mono={mono}>{gist(about ?? texts[0] ?? '')}</Text>
      </span>
    </>
  );
  return <Fold summary={summary}>{children}</Fold>;
}

function Arguments({ call }: { call: ToolCall }): ReactNode {
  const named = argumentsOf(call);
  if (named.length > MOST_ARGUMENTS) return <JsonPassage>{textOf(call.input)}</JsonPassage>;
  return named.map(([name, value]) => (
    <div key={name}>
      <p className="muted small">
        <Text>{gist(name) || 'Input'}</Text>
      </p>
      <Passage mono>{value}</Passage>
    </div>
  ));
}

function Output({ result: { content } }: { result: ToolResult }): ReactNode {
  const blocks = content.filter((block) => block !== '');
  return (
    <div>
      <p className="small">
        <b>{blocks.length > 0 ? 'Result' : 'The result was empty.'}</b>
      </p>
      {blocks.map((block, at) =>
        typeof block === 'string' ? (
          <Passage key={at} mono>
            {block}
          </Passage>
        ) : (
          <InlineImage key={at} image={block} />
        ),
      )}
    </div>
  );
}

function textsOf(result: ToolResult | undefined): string[] {
  return result?.content.filter((block) => typeof block === 'string') ?? [];
}
