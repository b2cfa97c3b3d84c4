/** The list as it was last filtered, so that the way back from a record keeps the filters. */
export const listAddress = { current: '/runs' };
