import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { allOf, term } from '../../../../src/search/write.ts';
import type { Finding, OutliersAnswer, Trait } from '../../../../src/traces/analysis/answers.ts';
import { formatCount, formatShare, plural } from '../../format/numbers.ts';
import { useScope } from '../../url/use-scope.ts';
import { type Box, boxFilter } from './box.ts';
import classes from './outliers.module.css';

/** What the links need to know of the question. */
export interface Asked {
  /** Of all the spans on the heatmap. */
  filter: string;
  box: Box;
}

function traitFilter({ place, key, value }: Trait): string {
  return term(place === 'field' ? key : `${place}.${key}`, value);
}

interface LinkProps {
  asked: Asked;
  trait?: Trait;
  /** Without it, the link leads to the spans of both sides. */
  selected?: boolean;
  className?: string;
  children: ReactNode;
}

export function SpansLink({ asked: { filter, box }, trait, selected, className, children }: LinkProps) {
  const { from, to } = useScope();
  const window = selected ? { from: box.boxFrom ?? from, to: box.boxTo ?? to } : {};
  const q = allOf(filter, trait && traitFilter(trait), selected && boxFilter(box));
  return (
    <Link to="/search" search={{ q, mode: 'spans', ...window }} className={className}>
      {children}
    </Link>
  );
}

export function Findings({ answer, asked }: { answer: OutliersAnswer; asked: Asked }) {
  return (
    <div className={classes.findings}>
      <div className={`column-heads ${classes.heading}`}>
        <span>Value</span>
        <span>Of the selected</span>
        <span>Of the rest</span>
      </div>
      <ol aria-label="Findings">
        {answer.findings.map((finding) => (
          <Row key={traitFilter(finding)} finding={finding} asked={asked} />
        ))}
      </ol>
      <Symptoms answer={answer} asked={asked} />
    </div>
  );
}

export function Symptoms({ answer, asked }: { answer: OutliersAnswer; asked: Asked }) {
  const traits = answer.symptoms
    .flatMap((symptom) => [symptom, ...symptom.same])
    .filter(({ place }) => place !== 'field');
  if (traits.length === 0) return null;
  return (
    <p className={classes.symptoms}>
      <span className="muted">How they failed:</span>
      {traits.map((trait) => (
        <TraitLink key={traitFilter(trait)} trait={trait} asked={asked} />
      ))}
    </p>
  );
}

function Row({ finding, asked }: { finding: Finding; asked: Asked }) {
  const { same, selected, rest } = finding;
  return (
    <li className={classes.finding}>
      <div>
        <TraitLink trait={finding} asked={asked} />
        {same.length > 0 && (
          <details>
            <summary className="ellipsis">
              {plural(same.length, 'more value')} for the same spans: {same.map(({ key }) => key).join(', ')}
            </summary>
            {same.map((trait) => (
              <TraitLink key={traitFilter(trait)} trait={trait} asked={asked} />
            ))}
          </details>
        )}
      </div>
      <SpansLink asked={asked} trait={finding} selected className={classes.portion}>
        <Portion {...selected} colour={asked.box.errors ? 'var(--error-fill)' : 'var(--accent)'} />
      </SpansLink>
      <SpansLink asked={asked} trait={finding} className={classes.portion}>
        <Portion {...rest} colour="var(--faint)" />
      </SpansLink>
    </li>
  );
}

function TraitLink({ trait, asked }: { trait: Trait; asked: Asked }) {
  const value = trait.text ?? trait.value;
  return (
    <SpansLink asked={asked} trait={trait} selected className={classes.trait}>
      <span className="ellipsis" title={`${trait.key} = ${value}`}>
        <span className="muted">{trait.key} = </span>
        <strong>{value || '""'}</strong>
      </span>
    </SpansLink>
  );
}

function Portion({ share, calls, colour }: Finding['rest'] & { colour: string }) {
  return (
    <>
      <span className={classes.bar}>
        <i style={{ width: `${share * 100}%`, background: colour }} />
      </span>
      <strong>{formatShare(share)}</strong>
      <span className="muted">{formatCount(calls)}</span>
    </>
  );
}
