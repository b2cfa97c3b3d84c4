// PLACEHOLDER: the keys of patchbay.yaml that concern sign-in and rate limits.
export const accessSettingFields = {};
