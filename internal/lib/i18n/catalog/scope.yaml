"%s is outside this token's scope (%s); ask an admin for a token that has it": {code: scope.outside, zh: "%s 不在此令牌的授权范围内（%s）；请向管理员申请包含它的令牌"}
"scope|targets: %s": {code: scope.targets, zh: "目标：%s"}
"scope|policies: %s": {code: scope.policies, zh: "策略：%s"}
"%s is taken by something outside this token's scope; use another id": {code: scope.id_taken, zh: "%s 已被此令牌授权范围之外的内容占用；请换一个 ID"}
