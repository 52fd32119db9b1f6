import js from "@eslint/js";

export default [
  { ignores: ["**/bundle.js"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-undef": "off", // tsc knows the browser's names.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Names and source must stay text. Use el() from dom.js.",
        })),
      ],
      "prefer-const": ["error", { destructuring: "all" }],
    },
  },
];
