tp.loaded("data/f6c4974a.js",{"files":[],"chains":[[]],"stages":[]});
