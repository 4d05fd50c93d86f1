// The types with which a page describes what it shows. See h() in dom.js.

import type { ElementDescription } from './dom.js';

/** `null`, `undefined`, `false` and the empty string show nothing, so `condition && content` works. */
export type Content = ElementDescription | string | number | null | undefined | false | Content[];

/** Describes a part of a page as it is now. It is called at every redraw. */
export type View = () => Content;

/** An event as the handler of an element gets it. */
export type ElementEvent<E extends Event, Target = HTMLElement> = E & { target: Target; currentTarget: HTMLElement };
export type FieldEvent = ElementEvent<Event, HTMLInputElement>;
export type FormEvent = ElementEvent<SubmitEvent, HTMLFormElement>;
export type KeyEvent = ElementEvent<KeyboardEvent>;
export type PressEvent = ElementEvent<PointerEvent>;

export type Style = Record<string, string>;
export type PropValue = string | number | boolean | null | undefined | Style | ((event: never) => unknown);

/** An element's attributes, and the props that are no attributes. */
export interface Props {
  /** Its identity among its siblings. */
  key?: string | number;
  /** It is not redrawn while someone points at it, or has the focus or a selection in it. */
  steady?: boolean;
  /** An object, because the content security policy forbids the attribute. */
  style?: Style;
  onsubmit?: (event: FormEvent) => unknown;
  oninput?: (event: FieldEvent) => unknown;
  onchange?: (event: FieldEvent) => unknown;
  onkeydown?: (event: KeyEvent) => unknown;
  onclick?: (event: PressEvent) => unknown;
  onpointerdown?: (event: PressEvent) => unknown;
  onpointermove?: (event: PressEvent) => unknown;
  [attribute: string]: PropValue;
}
