tp.loaded("data/fe9bd9ae.js",{"files":[],"chains":[[]],"stages":[]});
