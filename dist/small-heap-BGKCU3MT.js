import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import"./chunk-7SUFPW6A.js";import{setFlagsFromString as e}from"node:v8";function r(){e("--semi-space-growth-factor=1 --heap-growing-percent=50")}export{r as keepHeapSmall};
