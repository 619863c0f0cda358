import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);
import{a,b,c,d,e,f,g,h}from"./chunk-LFUP3W72.js";import"./chunk-HXY3K3YM.js";import"./chunk-4MXSQMOD.js";import"./chunk-7SUFPW6A.js";export{f as configIn,h as dataDirectory,d as isInside,g as locateProject,c as pathFrom,a as realPath,e as repositoryOf,b as resolveIn};
