import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
var e={complete:0,stopped:1,refused:2,paused:3,crashed:70};export{e as a};
