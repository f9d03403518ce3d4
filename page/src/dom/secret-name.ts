// Made by the tests of `browser/src/tab/protocol.rs`. Do not edit.

export const SECRET_NAME = /pass(?:word|wd|phrase|code)|secret|token(?:$|[^a-z])|credential|authorization|(?:api|access|private).?key|(?:^|[^a-z])(?:pwd|t?otp|pin|cv[vc]2?|2fa|mfa)(?:$|[^a-z])|(?:one.?time|verification|security|sms|auth[a-z]*).?code|(?:card|(?:^|[^a-z])cc).?(?:num|no(?:$|[^a-z]))|密码|密钥|口令|令牌|验证码|校验码|动态码|安全码|卡号/i;
