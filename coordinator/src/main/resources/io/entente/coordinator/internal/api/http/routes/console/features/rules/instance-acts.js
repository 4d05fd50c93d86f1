// Drain, Block and Resume. Each is an edit of the rules' section for instances.

import { request } from '../../api/client.js';
import { isOperatorOf } from '../../api/permissions.js';
import { actRunner } from '../../ui/acts/act-runner.js';
import { h } from '../../ui/dom.js';
import { AS_JSON, describeApplied } from '../../ui/versions/change-list.js';

/** @import { Problem } from '../../api/client.js' */
/** @import { Applied, Instance } from '../../api/documents.js' */
/** @import { PageContext } from '../../shell/page-context.js' */
/** @import { InstanceActs } from '../../shell/section.js' */
/** @import { Act } from '../../ui/acts/confirm-dialog.js' */
/** @import { InstanceRule, Rules } from './documents.js' */

/** @typedef {Omit<Act, 'subject' | 'send'> & {state: NonNullable<InstanceRule['state']>}} StateAct */

/** @type {StateAct[]} */
const ACTS = [
  {
    label: 'Drain',
    state: 'draining',
    about: 'It gets no new work, at any of its resources. It still gets phase two where no other instance could.',
  },
  {
    label: 'Block',
    state: 'blocked',
    irreversible: true,
    about: 'It gets no calls at all, at any of its resources. Phase two waits if no other instance is there.',
  },
  { label: 'Resume', state: 'active', about: 'It gets its share of calls again.' },
];

/**
 * @param {PageContext} context
 * @param {() => void} onActed
 * @returns {InstanceActs}
 */
export function instanceActs(context, onActed) {
  const { offer, outcome } = actRunner(context, onActed);

  /**
   * @param {Instance} instance
   * @param {StateAct} act
   */
  function button(instance, { state, ...act }) {
    const name = `${instance.application}/${instance.id}`;
    const onclick = () => offer({ ...act, subject: h('code', name), wide: true, send: stateChange(instance, state) });
    return h('button', { key: state, type: 'button', 'aria-label': `${act.label} ${name}`, onclick }, `${act.label}…`);
  }

  return {
    outcome,
    on(instance) {
      // A breaker isolates an instance. As far as the rules go, it is still active.
      const ruled = instance.state === 'isolated' ? 'active' : instance.state;
      return (
        isOperatorOf(context.identity, '*') &&
        ACTS.filter((act) => act.state !== ruled).map((act) => button(instance, act))
      );
    },
  };
}

/**
 * The act sends the same rules that its dry run showed. The server refuses them if someone edited in between.
 *
 * @param {Instance} instance
 * @param {StateAct['state']} state
 * @returns {Act['send']}
 */
function stateChange(instance, state) {
  /** @type {Rules | undefined} */
  let edited;
  return async (actRequest) => {
    if (actRequest.dryRun) {
      /** @type {Rules} */
      const rules = await request('/rules', { exact: true });
      edited = { ...rules, instances: withState(rules.instances ?? [], instance, state) };
    }
    const body = { ...edited, ...actRequest };
    /** @type {Applied} */
    const applied = await request('/rules', { method: 'PUT', body, exact: true }).catch(
      (/** @type {Problem} */ problem) => {
        if (problem.status === 409) {
          problem.message = 'the rules have changed meanwhile. Close this, and try again';
        }
        throw problem;
      },
    );
    return applied.dryRun
      ? describeApplied(applied, AS_JSON)
      : { effect: `Version ${applied.version} of the rules is in force.` };
  };
}

/**
 * Adds the rule last, where it overrides all others. Resume needs a rule only to override a wider one.
 *
 * @param {InstanceRule[]} rules
 * @param {Instance} instance
 * @param {StateAct['state']} state
 * @returns {InstanceRule[]}
 */
function withState(rules, { application, id, version }, state) {
  const kept = rules
    .map((rule) => (rule.application === application && rule.instance === id ? { ...rule, state: undefined } : rule))
    .filter((rule) => rule.state || rule.weight);
  /** @param {InstanceRule} rule */
  const selects = (rule) =>
    (rule.application ?? application) === application &&
    (rule.instance ?? id) === id &&
    (rule.version ?? version) === version;
  const otherwise = kept.findLast((rule) => rule.state && selects(rule))?.state?.toLowerCase() ?? 'active';
  return state === 'active' && otherwise === 'active' ? kept : [...kept, { application, instance: id, state }];
}
