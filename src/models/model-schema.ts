// PLACEHOLDER: the keys of patchbay.yaml that concern the model and the chat.
export const modelSettingFields = {};
