const CONTROLS = 'button, a, label, input[type=checkbox], [role=menuitem], [role=option]';

let firstControl: Element | null = null;
let hasActed = false;

/** Says that the last click sent something to Patchbay, so that the rest of a double click does nothing. */
export function noteAction(): void {
  hasActed = true;
}

/**
 * Drops the second click of a double click if the first one acted, or if another control has come under the pointer
 * since. A control that only changes the page, such as Undo or Zoom, can be clicked as fast as anyone likes.
 */
export function guardDoubleClicks(): void {
  addEventListener(
    'click',
    (event) => {
      const control = event.target instanceof Element ? event.target.closest(CONTROLS) : null;
      // A label passes its click on to its input, which is no new click.
      if (firstControl instanceof HTMLLabelElement && control === firstControl.control) return;
      if (event.detail <= 1) {
        firstControl = control;
        hasActed = false;
      } else if (control && (hasActed || control !== firstControl)) {
        event.preventDefault();
        event.stopPropagation();
      }
    },
    { capture: true },
  );
}
